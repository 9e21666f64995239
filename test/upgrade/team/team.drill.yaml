version: 1
scenarios:
  - name: two namesakes sign up
    steps:
      - request: POST /users
        json: { email: ada@example.com, name: Ada }
        expect: { status: 201, json: { name: Ada, role: member } }
      - request: POST /users
        json: { email: ada@example.org, name: Ada }
        expect: { status: 201 }
  - name: one logs in
    steps:
      - request: POST /logins
        json: { email: ada@example.com }
        expect: { status: 200 }
      - request: POST /logins
        json: { email: ada@example.org }
        expect: { status: 200 }
