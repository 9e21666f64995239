version: 1
service:
  start: node api.js
  setup: node api.js migrate
  ready: /ready
  recoverWithin: 8s
  env:
    DATABASE_URL: ${{ db.url }}
    REDIS_URL: ${{ cache.url }}
  workers:
    billing:
      start: node worker.js
      env: { PAYMENTS_URL: "${{ payments.url }}" }
dependencies:
  db: { type: postgres, critical: false, allowScans: [jobs, job] }
  cache: { type: redis, critical: false }
  payments:
    type: http
    critical: false
    stub:
      - { request: POST /charges, json: {} }
traffic:
  - request: GET /about
  - request: POST /orders
    json: { id: "${{ uuid }}", amount: 5 }
