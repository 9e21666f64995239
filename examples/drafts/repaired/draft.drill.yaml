version: 1
scenarios:
  - name: an empty reply is no draft
    steps:
      - request: POST /draft
        json: { prompt: "..." }
        expect: { status: 422, json: { raw_text: "" } }
budgets:
  - name: first draft
    request: POST /draft
    json: { prompt: lunch }
    limit: 5s
    env: COMPILE_BUDGET_MS
    cold: true
    trips: { status: 504, contains: compile }
