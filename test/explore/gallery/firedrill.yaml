version: 1
service:
  start: node server.js
  setup: node server.js migrate
  detectWithin: 500ms
  env:
    DATABASE_URL: ${{ db.url }}
dependencies:
  db: { type: postgres }
before:
  - { request: POST /users, json: { name: mallory }, capture: { other: "cookie:sid" } }
  - { request: POST /users, json: { name: ada }, capture: { csrf: "cookie:csrf" } }
stranger:
  headers: { cookie: "sid=${{ vars.other }}" }
rules: { no-drain: off, no-deadline: off, no-recovery: off, unproven: off, unindexed-query: off }
