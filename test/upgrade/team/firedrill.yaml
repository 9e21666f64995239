version: 1
service:
  start: node server.js
  setup: node migrate.js
  env:
    DATABASE_URL: ${{ db.url }}
dependencies:
  db: { type: postgres }
rules: { unproven: off }
