# yaml-language-server: $schema=../../schemas/firedrill.schema.json
version: 1
service:
  setup: node migrate.js
  start: node server.js
  detectWithin: 500ms
  env:
    DATABASE_URL: ${{ db.url }}
dependencies:
  db: { type: postgres }
