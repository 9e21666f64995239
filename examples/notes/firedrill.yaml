# yaml-language-server: $schema=../../schemas/firedrill.schema.json
version: 1
service:
  setup: sh python.sh app.py migrate
  start: sh python.sh app.py
  env:
    DATABASE_URL: ${{ db.url }}
  live: /health/live
  ready: /health/ready
dependencies:
  db: { type: postgres }
traffic:
  - request: POST /notes
    body: buy milk
