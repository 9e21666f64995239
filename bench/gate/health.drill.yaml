version: 1
scenarios:
  - name: not ready while the database is down
    steps:
      - request: GET /health/ready
        recorded:
          status: 200
          json: { status: pass, checks: { db: { status: pass } } }
      - fault: { db: down }
      - request: GET /health/ready
        expect: { status: 503, names: db }
        recorded:
          status: 503
          json: { status: fail, checks: { db: { status: fail, reason: unreachable } } }
