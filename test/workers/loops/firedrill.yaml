version: 1
service:
  start: node main.js api
  ready: /ready
  recoverWithin: 5s
  env: { REDIS_URL: "${{ queue.url }}", PAY_URL: "${{ pay.url }}" }
  workers:
    jobs: { start: node main.js worker }
dependencies:
  queue: { type: redis, critical: false }
  pay:
    type: http
    critical: false
    stub: [{ request: POST /charges, json: {} }, { request: POST /emails, json: {} }]
traffic:
  - request: GET /ready
  - request: POST /charges
  - request: POST /emails
