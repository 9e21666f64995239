version: 1
service:
  start: node server.js
  setup: node server.js migrate
  env:
    DATABASE_URL: ${{ db.url }}
dependencies:
  db: { type: postgres }
stranger:
  headers: { authorization: mallory }
rules:
  {
    lost-write: off,
    partial-write: off,
    duplicate-effect: off,
    no-deadline: off,
    no-recovery: off,
    crash: off,
    race: off,
    owner-unchecked: off,
    no-drain: off,
    unproven: off,
    unindexed-query: off,
  }
