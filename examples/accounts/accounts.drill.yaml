version: 1
scenarios:
  - name: an account is found by its email
    steps:
      - request: GET /accounts?email=ada@example.com
        expect: { status: 200 }

  - name: a new account takes its email
    steps:
      - request: POST /accounts
        json: { email: grace@example.com }
        expect: { status: 201 }
      - request: POST /accounts
        json: { email: grace@example.com }
        expect: { status: 409 }

  - name: the plans are listed
    steps:
      - request: GET /plans
        expect: { status: 200, queries: indexed }
