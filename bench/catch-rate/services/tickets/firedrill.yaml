version: 1
service:
  setup: node migrate.js
  start: node server.js
  env:
    DATABASE_URL: ${{ db.url }}
    REDIS_URL: ${{ cache.url }}
    PAYMENTS_URL: ${{ payments.url }}
  live: /healthz
  ready: /readyz
dependencies:
  db: { type: postgres }
  cache: { type: redis, critical: false }
  payments:
    type: http
    critical: false
    stub:
      - { request: POST /charges, status: 201, json: { id: "ch_${{ uuid }}" } }
      - { request: POST /refunds, status: 201, json: { id: "re_${{ uuid }}" } }
before:
  - request: POST /users
    json: { name: Stranger, email: stranger@example.com }
    capture: { stranger: $.token }
  - request: POST /users
    json: { name: Organizer, email: organizer@example.com }
    capture: { organizer: $.token }
  - request: POST /users
    json: { name: Buyer, email: buyer@example.com }
    capture: { buyer: $.token }
stranger:
  headers: { authorization: "Bearer ${{ vars.stranger }}" }
traffic:
  - request: GET /events
  - request: POST /events
    headers: { authorization: "Bearer ${{ vars.organizer }}" }
    json: { title: Open Mic, venue: The Cellar, startsAt: "2099-12-01T20:00:00Z", priceCents: 500, capacity: 40 }
    capture: { event: $.id }
  - request: GET /events/${{ vars.event }}
  - request: POST /events/${{ vars.event }}/reservations
    headers: { authorization: "Bearer ${{ vars.buyer }}" }
    json: { seats: 1 }
    capture: { reservation: $.id }
  - request: POST /reservations/${{ vars.reservation }}/pay
    headers: { authorization: "Bearer ${{ vars.buyer }}" }
    json: { paymentMethod: pm_visa }
gate: [explore, upgrade]
