# yaml-language-server: $schema=../../schemas/firedrill.schema.json
version: 1
service:
  setup: node migrate.js
  start: node server.js
  env:
    DATABASE_URL: ${{ db.url }}
    REDIS_URL: ${{ cache.url }}
    PRICING_URL: ${{ pricing.url }}
  live: /health/live
  ready: /health/ready
dependencies:
  db: { type: postgres }
  cache: { type: redis, critical: false }
  pricing: { type: http, start: node pricing-server.js }
traffic:
  - request: POST /orders
    json: { sku: A1, quantity: 1 }
  - request: GET /orders?sku=A1
