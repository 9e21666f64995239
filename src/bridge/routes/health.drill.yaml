version: 1
scenarios:
  - name: asking after a cold card leaves it cold
    steps:
      - restart: true
      - request: GET /health
        headers: { authorization: Bearer drill-token }
        expect: { status: 200, json: { card: cold } }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json: { status: up, card: cold, sources: 1, agent: plain-agent.sh }
      - request: GET /card
        headers: { authorization: Bearer drill-token }
        expect: { status: 200, json: { state: cold, card: null } }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json:
            state: cold
            sources: 1
            card: null
            compiled_at: null
            notes: []
  - name: without the token, health says only that the bridge is up
    steps:
      - request: GET /health
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { cache-control: no-store, content-type: application/json }
          json: { status: up }
  - name: not ready, but live, while the agent is missing
    steps:
      - fault: { agent: down }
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
              agent: { status: fail, reason: not-installed }
              sources: { status: pass }
      - request: GET /health/live
        expect: { status: 200 }
        recorded:
          status: 200
          headers:
            cache-control: no-store
            content-type: application/json; charset=utf-8
          json:
            status: pass
            checks: {}
      - request: POST /draft
        headers: { authorization: Bearer drill-token }
        json: { prompt: Say when it ships }
        expect: { status: 503, json: { code: agent_not_installed } }
        recorded:
          status: 503
          headers: { cache-control: no-store, content-type: application/problem+json }
          json:
            type: /problems/agent-not-installed
            title: The agent is not installed
            status: 503
            detail: No executable was found for the agent (plain-agent.sh).
            code: agent_not_installed
            next_step: Check that --agent-command names a program that exists and is executable.
            retryable: true
      - heal: agent
      - request: GET /health/ready
        expect: { status: 200 }
        recorded:
          status: 200
          headers:
            cache-control: no-store
            content-type: application/json; charset=utf-8
          json:
            status: pass
            checks:
              agent: { status: pass }
              sources: { status: pass }
