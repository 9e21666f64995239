version: 1
service:
  start: node server.js
  setup: node server.js migrate
  detectWithin: 2s
  env:
    DATABASE_URL: ${{ db.url }}
    PAYMENTS_URL: ${{ payments.url }}
dependencies:
  db: { type: postgres, allowScans: [coupons, tokens, jobs] }
  payments:
    type: http
    critical: false
    stub:
      - { request: POST /charges, json: {} }
      - { request: POST /receipts, json: {} }
      - { request: GET /rates, json: {} }
