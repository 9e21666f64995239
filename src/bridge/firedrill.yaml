# The bridge under its own drills. Build first, then:
#   node dist/cli.js verify --config src/bridge/firedrill.yaml --cold --budgets --strict
version: 1
service:
  start: >-
    node ../../dist/cli.js bridge --no-open
    --sources ../../test/bridge/fixtures/voice --state "$STATE" --agent-command "$AGENT"
  env:
    AGENT: ${{ agent.path }}
    STATE: ${{ tmp }}
    BRIDGE_TOKEN: drill-token
    # Far below the defaults, so that a drill can cross them in seconds.
    BRIDGE_COMPILE_BUDGET_MS: "8000"
    BRIDGE_REQUEST_BUDGET_MS: "4000"
  live: /health/live
  ready: /health/ready
  requestTimeout: 20s
  # Ready may not run the agent, so it learns of a hang only when two requests have run out of budget.
  detectWithin: 12s
dependencies:
  agent: { type: command, run: ../../test/bridge/fixtures/plain-agent.sh }
traffic:
  - request: POST /draft
    headers: { authorization: Bearer drill-token }
    json: { prompt: Say when it ships }
openapi: openapi.yaml
