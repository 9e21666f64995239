version: 1
scenarios:
  # Compiling and drafting each fit the request budget, but not both together.
  - name: the compile does not use up the request budget
    steps:
      - restart: true
      - fault: { agent: { slow: 2s } }
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 200, json: { draft: Ships on Friday. } }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json: { draft: Ships on Friday. }
  - name: an unusable reply is a 422 with the raw text
    steps:
      - request: POST /card
        headers: { authorization: Bearer drill-token }
        expect: { status: 200 }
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
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 422, json: { code: draft_empty, raw_text: "" } }
        recorded:
          status: 422
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/draft-empty
            title: The agent wrote nothing
            status: 422
            detail: The agent finished, but its reply was empty.
            code: draft_empty
            next_step: Try again, or say more about what you want.
            retryable: true
            raw_text: ""
      - fault: { agent: { stdout: "I can't help with that.", exit: 0 } }
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 422, json: { code: draft_refused, raw_text: "I can't help with that." } }
        recorded:
          status: 422
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/draft-refused
            title: The agent declined to write this
            status: 422
            detail: The agent declined the request.
            code: draft_refused
            next_step: Read its reply, then edit it or reword the prompt.
            retryable: true
            raw_text: I can't help with that.
      - fault: { agent: { stdout: "Sorry, I can't make Friday.", exit: 0 } }
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 200, json: { draft: "Sorry, I can't make Friday." } }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json: { draft: "Sorry, I can't make Friday." }
  - name: a failing agent is a 502, and a logged-out one a 503
    steps:
      - fault: { agent: error }
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 502, json: { code: agent_failed, exit_code: 1 } }
        recorded:
          status: 502
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/agent-failed
            title: The agent failed
            status: 502
            detail: The agent (plain-agent.sh) exited with code 1.
            code: agent_failed
            next_step: Read the agent's message, then try again.
            retryable: true
            exit_code: 1
            stderr_tail: "plain-agent.sh: internal error"
      # One failure may be down to its prompt. The second in a row is the agent's.
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 502, json: { code: agent_failed } }
      - request: GET /health/ready
        expect: { status: 503, names: agent }
        recorded:
          status: 503
          headers:
            cache-control: no-store
            content-type: application/json; charset=utf-8
          json:
            status: fail
            checks:
              agent: { status: fail, reason: failed }
              sources: { status: pass }
      - fault: { agent: { stdout: Not logged in, exit: 1 } }
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 503, json: { code: agent_not_logged_in } }
        recorded:
          status: 503
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/agent-not-logged-in
            title: The agent is not logged in
            status: 503
            detail: "The agent (plain-agent.sh) said: Not logged in"
            code: agent_not_logged_in
            next_step: Log the program of --agent-command in, then try again.
            retryable: true
  - name: a draft needs the token and a prompt
    steps:
      - request: POST /draft
        json: { prompt: Say when it ships }
        expect: { status: 401, json: { code: token_missing } }
        recorded:
          status: 401
          headers:
            cache-control: no-store
            www-authenticate: Bearer
            content-type: application/problem+json
          json:
            type: /problems/token-missing
            title: The bridge needs its token
            status: 401
            detail: The request has no bearer token.
            code: token_missing
            next_step: "Open a new panel link, or send the token as `Authorization: Bearer TOKEN`."
            retryable: false
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { context: Any news? }
        expect: { status: 400, json: { errors: [{ pointer: /prompt }] } }
        recorded:
          status: 400
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/invalid-request
            title: The request is not valid
            status: 400
            detail: '"prompt" is required.'
            code: invalid_request
            next_step: Correct the request and send it again.
            retryable: false
            errors:
              - { pointer: /prompt, detail: '"prompt" is required.' }
budgets:
  - name: draft
    request: POST /draft
    headers: { authorization: Bearer drill-token }
    json: { prompt: Say when it ships }
    limit: 4s
    env: BRIDGE_REQUEST_BUDGET_MS
    force: { agent: hang }
    samples: 3
    trips: { status: 504, json: { code: draft_timeout, budget: request } }
