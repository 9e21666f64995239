version: 1
service:
  start: node server.js
  env:
    DATABASE_URL: ${{ db.url }}
  ready: /health/ready
dependencies:
  db: { type: postgres, provider: local }
