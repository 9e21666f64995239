version: 1
scenarios:
  - name: a customer buys
    steps:
      - request: POST /users
        json: { email: ada@example.com, password: correct horse }
        capture: { me: $.id }
      - request: GET /coupon
      - request: POST /redeem
        json: { user: "${{ vars.me }}" }
      - request: POST /orders
        json: { user: "${{ vars.me }}" }
        capture: { id: $.id }
