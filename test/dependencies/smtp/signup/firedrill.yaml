version: 1
service:
  start: node server.js
  env:
    SMTP_URL: ${{ outbox.url }}
  ready: /ready
  requestTimeout: 3s
  detectWithin: 1s
dependencies:
  outbox: { type: smtp }
