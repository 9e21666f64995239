# yaml-language-server: $schema=../../../schemas/drill.schema.json
version: 1
scenarios:
  - name: an order can be read back
    steps:
      - request: POST /orders
        json: { sku: A1, quantity: 2 }
        expect: { status: 201, json: { total: 2500 } }
        capture: { id: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json, location: "/orders/${{ vars.id }}" }
          json:
            id: "${{ any.uuid }}"
            sku: A1
            quantity: 2
            total: 2500
            created: "${{ any.timestamp }}"
          effects:
            db:
              orders:
                added:
                  - { sku: A1, quantity: 2, total: 2500 }
          leftOut: { db.orders: QG7~~pWF.. }
          unpinned: [ cache ]
          queries:
            - { indexed: insert orders }
      - request: GET /orders/${{ vars.id }}
        expect: { json: { sku: A1 }, needs: [db], queries: indexed }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: "${{ vars.id }}"
            sku: A1
            quantity: 2
            total: 2500
            created: "${{ any.timestamp }}"
          effects: {}
          queries:
            - { indexed: select orders where id }

  - name: no order is taken without a price
    steps:
      - fault: { pricing: error }
      - request: POST /orders
        json: { sku: B2, quantity: 1 }
        expect: { status: 502, names: pricing }
        recorded:
          status: 502
          headers: { content-type: application/json }
          json:
            code: pricing_unavailable
            detail: The pricing service gave no price. Try again shortly.
          effects:
            db: {}
          unpinned: [ cache, pricing ]
      - heal: pricing
      - request: GET /orders?sku=B2
        expect: { json: [] }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: []
          effects: {}
          queries:
            - { indexed: select orders where sku; limit n }
