# yaml-language-server: $schema=../../../schemas/firedrill.schema.json
version: 1
service:
  start: node server.js
  env:
    MODEL: ${{ model.path }}
    CACHE_DIR: ${{ tmp }}
  ready: /health
  probeTimeout: 250ms
dependencies:
  model: { type: command, run: ../model.js }
