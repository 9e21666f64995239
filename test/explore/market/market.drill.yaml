version: 1
scenarios:
  - name: coupon
    steps:
      - { request: POST /redemptions, json: { code: WELCOME }, expect: { status: 200 } }
  - name: stock
    steps:
      - { request: POST /purchases, json: { sku: lamp }, expect: { status: 201 } }
  - name: last in stock
    steps:
      - { request: POST /reservations, json: { sku: vase }, expect: { status: 201 } }
  - name: pay
    steps:
      - { request: POST /payments, headers: { idempotency-key: "${{ uuid }}" }, json: { order: 1 }, expect: { status: 200 } }
  - name: join
    steps:
      - { request: POST /members, json: { email: ada@example.com }, expect: { status: 201 } }
  - name: handle
    steps:
      - { request: POST /handles, json: { name: ada }, expect: { status: 201 } }
  - name: invoice
    steps:
      - { request: POST /invoices, expect: { status: 201 } }
  - name: link
    steps:
      - { request: GET /links/abc, expect: { status: 302 } }
  - name: revoke
    steps:
      - { request: DELETE /links/def, expect: { status: 204 } }
  - name: transfer
    steps:
      - { request: POST /transfers, json: { from: 1, to: 2 }, expect: { status: 200 } }
      - { request: POST /transfers, json: { from: 2, to: 1 }, expect: { status: 200 } }
  - name: profile
    steps:
      - { request: PATCH /accounts/1, json: { name: Eve }, expect: { status: 200 } }
      - { request: PATCH /accounts/1, json: { city: Bern }, expect: { status: 200 } }
  - name: ship
    steps:
      - { request: POST /items, json: { order: 2 }, expect: { status: 201 } }
      - { request: POST /shipments, json: { order: 2 }, expect: { status: 201 } }
  - name: too late to cancel
    steps:
      - { request: POST /shipments, json: { order: 3 }, expect: { status: 201 } }
      - { request: POST /cancellations, json: { order: 3 }, expect: { status: 409 } }
  - name: cart
    steps:
      - { request: POST /lines, expect: { status: 200 } }
  - name: refund
    steps:
      - { request: POST /refunds, json: { order: 4 }, expect: { status: 200 } }
  - name: quota
    steps:
      - { request: POST /exports, expect: { status: 303 } }
  - name: like
    steps:
      - { request: POST /likes, expect: { status: 201 } }
  - name: revoke by form
    steps:
      - { request: POST /links/ghi/delete, expect: { status: 204 } }
