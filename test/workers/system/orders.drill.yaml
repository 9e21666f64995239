scenarios:
  - name: orders
    steps:
      - request: POST /orders
        json: { id: "${{ uuid }}", amount: 1500 }
        capture: { id: $.id }
        expect: { status: 202 }
      - request: GET /orders/${{ vars.id }}
        expect: { status: 200 }
