version: 1
service:
  start: node server.js
  setup: node migrate.js
  env:
    DATABASE_URL: ${{ db.url }}
  ready: /health/ready
dependencies:
  db:
    type: postgres
    allowScans: [plans] # three rows, always read whole
traffic:
  - request: GET /accounts?email=ada@example.com
