version: 1
service:
  start: node server.js
  setup: node server.js migrate
  detectWithin: 500ms
  env:
    DATABASE_URL: ${{ db.url }}
    CDN_URL: ${{ cdn.url }}
dependencies:
  db: { type: postgres }
  cdn: { type: http, critical: false, stub: [{ request: GET /purge, json: {} }] }
before:
  - { request: POST /clients, json: { name: mallory }, capture: { other: $.token } }
  - { request: POST /clients, json: { name: ada }, capture: { client: $.token } }
  - { request: POST /stylists, json: { name: grace }, capture: { stylist: $.token } }
stranger:
  headers: { authorization: "${{ vars.other }}" }
rules: { no-drain: off, no-deadline: off, no-recovery: off, unproven: off, unindexed-query: off }
