version: 1
scenarios:
  - name: an account is found by its email
    steps:
      - request: GET /accounts?email=ada@example.com
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: 1
            email: ada@example.com
            plan: team
            projects: [ engine, notes ]
          effects: {}
          queries:
            - { indexed: select accounts where email }
            - { indexed: select projects where account_id }

  - name: a new account takes its email
    steps:
      - request: POST /accounts
        json: { email: grace@example.com }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: 2, email: grace@example.com, plan: free }
          effects:
            db:
              accounts:
                added:
                  - { email: grace@example.com, plan: free }
          leftOut: { db.accounts: pWF.. }
          queries:
            - { indexed: insert accounts }
      - request: POST /accounts
        json: { email: grace@example.com }
        expect: { status: 409 }
        recorded:
          status: 409
          headers: { content-type: application/json }
          json: { error: that email is taken }
          effects: {}
          queries:
            - { indexed: insert accounts }

  - name: the plans are listed
    steps:
      - request: GET /plans
        expect: { status: 200, queries: indexed }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            - { name: free, seats: 1 }
            - { name: team, seats: 10 }
            - { name: company, seats: 500 }
          effects: {}
          queries:
            - { scan: select plans @af525385 }
