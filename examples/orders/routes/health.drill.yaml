# yaml-language-server: $schema=../../../schemas/drill.schema.json
version: 1
scenarios:
  - name: not ready while the database is down
    steps:
      - request: GET /health/ready
        expect: { status: 200 }
        recorded:
          status: 200
          headers:
            content-type: application/json; charset=utf-8
            cache-control: no-store
          json:
            status: pass
            checks:
              db: { status: pass }
              pricing: { status: pass }
              cache: { status: pass }
          effects:
            db: {}
            pricing: []
          unpinned: [ cache ]
      - fault: { db: down }
      - request: GET /health/ready
        expect: { status: 503, names: db, eventually: 3s }
        recorded:
          status: 503
          headers:
            content-type: application/json; charset=utf-8
            cache-control: no-store
          json:
            status: fail
            checks:
              db: { status: fail, reason: unreachable }
              pricing: { status: pass }
              cache: { status: pass }
      - request: GET /health/live
        expect: { status: 200 }
        recorded:
          status: 200
          headers:
            content-type: application/json; charset=utf-8
            cache-control: no-store
          json:
            status: pass
            checks: {}
          effects: {}
      - heal: db
      - request: GET /health/ready
        expect: { status: 200, eventually: 10s }
        recorded:
          status: 200
          headers:
            content-type: application/json; charset=utf-8
            cache-control: no-store
          json:
            status: pass
            checks:
              db: { status: pass }
              pricing: { status: pass }
              cache: { status: pass }
