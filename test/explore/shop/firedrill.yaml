version: 1
service:
  start: node server.js
  setup: node server.js migrate
  requestTimeout: 5s
  detectWithin: 1s
  recoverWithin: 2s
  env:
    DATABASE_URL: ${{ db.url }}
    PAYMENTS_URL: ${{ payments.url }}
dependencies:
  db: { type: postgres, ignoreEffects: [views] }
  payments:
    type: http
    critical: false
    stub:
      - { request: POST /charges, json: {} }
      - { request: POST /refunds, json: {} }
      - { request: POST /receipts, json: {} }
      - { request: GET /rates, json: { rate: 2 } }
