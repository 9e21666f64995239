version: 1
scenarios:
  - name: orders are taken while the cache is down
    steps:
      - fault: { cache: down }
      - request: POST /orders
        json: { sku: B2, quantity: 3 }
        expect: { status: 201, json: { total: 1200 } }
        recorded:
          status: 201
          headers: { content-type: application/json, location: "/orders/${{ any.uuid }}" }
          json:
            id: "${{ any.uuid }}"
            sku: B2
            quantity: 3
            total: 1200
            created: "${{ any.timestamp }}"
          effects:
            db:
              orders:
                added:
                  - { sku: B2, quantity: 3, total: 1200 }
          leftOut: { db.orders: QG7~~pWF.. }
      - request: GET /health/ready
        expect: { status: 200, names: cache, eventually: 3s }
        recorded:
          status: 200
          headers:
            content-type: application/json; charset=utf-8
            cache-control: no-store
          json:
            status: warn
            checks:
              db: { status: pass }
              pricing: { status: pass }
              cache: { status: warn, reason: unreachable }
