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
            projects: [engine, notes]
          queries:
            - sql: select "id", "account_id", "name" from "projects" where "projects"."account_id" = $1 order by "projects"."name"
              indexed: true
            - sql: select "id", "email", "plan" from "accounts" where "accounts"."email" = $1
              indexed: true

  - name: a new account takes its email
    steps:
      - request: POST /accounts
        json: { email: grace@example.com }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: 2, email: grace@example.com, plan: free }
          queries:
            - sql: insert into "accounts" ("id", "email", "plan") values (default, $1, $2) on conflict do nothing returning "id", "email", "plan"
              indexed: true
      - request: POST /accounts
        json: { email: grace@example.com }
        expect: { status: 409 }
        recorded:
          status: 409
          headers: { content-type: application/json }
          json: { error: that email is taken }
          queries:
            - sql: insert into "accounts" ("id", "email", "plan") values (default, $1, $2) on conflict do nothing returning "id", "email", "plan"
              indexed: true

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
          queries:
            - sql: select "name", "seats" from "plans" order by "plans"."seats"
              indexed: false
