version: 1
scenarios:
  - name: sign up
    steps:
      - { request: POST /users, json: { email: user1@example.com }, capture: { me: $.id }, expect: { status: 201 } }
  - name: an address is taken
    steps:
      - { request: POST /users, json: { email: user2@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /users, json: { email: user2@example.com }, expect: { status: 409 } }
  - name: read a user
    steps:
      - { request: POST /users, json: { email: user3@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: "GET /users/${{ vars.me }}", expect: { status: 200 } }
  - name: no such user
    steps:
      - { request: POST /users, json: { email: user4@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: GET /users/99999, expect: { status: 404 } }
  - name: rename
    steps:
      - { request: POST /users, json: { email: user5@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: "PUT /profiles/${{ vars.me }}", json: { name: Ada }, expect: { status: 200 } }
  - name: redeem a coupon
    steps:
      - { request: POST /users, json: { email: user6@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /redemptions, json: { user: "${{ vars.me }}", code: WELCOME }, expect: { status: 200 } }
  - name: no such coupon
    steps:
      - { request: POST /users, json: { email: user7@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /redemptions, json: { user: "${{ vars.me }}", code: NONE }, expect: { status: 409 } }
  - name: the ledger has the coupon
    steps:
      - { request: POST /users, json: { email: user8@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /redemptions, json: { user: "${{ vars.me }}", code: SPRING }, expect: { status: 200 } }
      - { request: "GET /ledgers/${{ vars.me }}", expect: { status: 200 } }
  - name: transfer credit
    steps:
      - { request: POST /users, json: { email: user9@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /transfers, json: { from: 0, to: "${{ vars.me }}", amount: 100 }, expect: { status: 200 } }
  - name: too little credit
    steps:
      - { request: POST /users, json: { email: user10@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /transfers, json: { from: "${{ vars.me }}", to: 0, amount: 1 }, expect: { status: 422 } }
  - name: place an order
    steps:
      - { request: POST /users, json: { email: user11@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /orders, headers: { idempotency-key: "${{ uuid }}" }, json: { user: "${{ vars.me }}", total: 1500 }, capture: { id: $.id }, expect: { status: 201 } }
  - name: read it back
    steps:
      - { request: POST /users, json: { email: user12@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /orders, headers: { idempotency-key: "${{ uuid }}" }, json: { user: "${{ vars.me }}", total: 1500 }, capture: { id: $.id }, expect: { status: 201 } }
      - { request: "GET /orders/${{ vars.id }}", expect: { status: 200 } }
  - name: no such purchase
    steps:
      - { request: POST /users, json: { email: user13@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: GET /orders/99999, expect: { status: 404 } }
  - name: donate
    steps:
      - { request: POST /users, json: { email: user14@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /donations, json: { user: "${{ vars.me }}" }, expect: { status: 201 } }
  - name: prices
    steps:
      - { request: POST /users, json: { email: user15@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: GET /prices, expect: { status: 200 } }
  - name: leave
    steps:
      - { request: POST /users, json: { email: user16@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: "DELETE /users/${{ vars.me }}", expect: { status: 200 } }
  - name: go with purchases
    steps:
      - { request: POST /users, json: { email: user17@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: POST /orders, headers: { idempotency-key: "${{ uuid }}" }, json: { user: "${{ vars.me }}", total: 1500 }, capture: { id: $.id }, expect: { status: 201 } }
      - { request: "DELETE /users/${{ vars.me }}", expect: { status: 200 } }
  - name: nobody to remove
    steps:
      - { request: POST /users, json: { email: user18@example.com }, capture: { me: $.id }, expect: { status: 201 } }
      - { request: DELETE /users/99999, expect: { status: 404 } }
