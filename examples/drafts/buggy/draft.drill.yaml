version: 1
scenarios:
  - name: an empty reply is no draft
    steps:
      - request: POST /draft
        json: { prompt: "..." }
        expect: { status: 500 }
budgets:
  - name: first draft
    request: POST /draft
    json: { prompt: lunch }
    limit: 450ms
    env: BUDGET_MS
    cold: true
    samples: 8
    trips: { status: 504 }
