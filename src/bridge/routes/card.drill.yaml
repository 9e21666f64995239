version: 1
scenarios:
  - name: a failed compile leaves the old card whole
    steps:
      - request: POST /card
        headers: { authorization: Bearer drill-token }
        expect: { status: 200, json: { state: warm, card: Brief and dry. } }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json:
            state: warm
            sources: 1
            card: Brief and dry.
            compiled_at: "${{ any.timestamp }}"
            notes: []
      - fault: { agent: { stdout: "", exit: 0 } }
      - request: POST /card
        headers: { authorization: Bearer drill-token }
        expect: { status: 502, json: { code: card_compile_failed } }
        recorded:
          status: 502
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/card-compile-failed
            title: The agent did not produce a voice card
            status: 502
            detail: The agent was asked to describe your sources, and its reply was empty.
            code: card_compile_failed
            next_step: Try again. If it stays empty, check that the agent answers when you run it yourself.
            retryable: true
            raw_text: ""
            reason: draft_empty
      - request: GET /card
        headers: { authorization: Bearer drill-token }
        expect: { status: 200, json: { state: warm, card: Brief and dry. } }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json:
            state: warm
            sources: 1
            card: Brief and dry.
            compiled_at: "${{ any.timestamp }}"
            notes: []
budgets:
  - name: first compile
    request: POST /draft
    headers: { authorization: Bearer drill-token }
    json: { prompt: Say when it ships }
    limit: 8s
    env: BRIDGE_COMPILE_BUDGET_MS
    force: { agent: hang }
    cold: true
    samples: 3
    trips: { status: 504, json: { code: compile_timeout, budget: compile } }
