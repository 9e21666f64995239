openapi: 3.1.0
info:
  title: firedrill bridge
  version: "1"
  description: >-
    Drafts text in the user's voice with the coding agent installed on this machine. The bridge listens on loopback
    only. Every route answers 403 unless Host is 127.0.0.1:PORT or localhost:PORT and Origin, if sent, is the bridge's
    own. An unknown path is a 404 and a wrong method a 405, each with a Problem.
  license: { name: MIT, identifier: MIT }
servers:
  - url: /
security:
  - token: []
paths:
  /draft:
    post:
      operationId: draft
      summary: Write a draft, compiling the card first if it is cold or stale
      requestBody:
        required: true
        description: At most 2 MiB.
        content:
          application/json:
            schema:
              type: object
              required: [prompt]
              additionalProperties: false
              properties:
                prompt: { type: string, pattern: '\S', description: What to write. }
                context: { type: [string, "null"], description: Material to draw on or reply to. }
      responses:
        "200":
          description: The draft, or an event stream if Accept asks for one.
          content:
            application/json:
              schema:
                type: object
                required: [draft]
                properties:
                  draft: { type: string, minLength: 1 }
            text/event-stream:
              schema: { $ref: "#/components/schemas/Events" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "422": { $ref: "#/components/responses/Unusable" }
        "502": { $ref: "#/components/responses/AgentFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "504": { $ref: "#/components/responses/OverBudget" }
  /card:
    get:
      operationId: showCard
      summary: Show the stored card, without compiling
      responses:
        "200":
          description: The card and its state.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Card" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
    post:
      operationId: rebuildCard
      summary: Compile the card now, or join the compile under way
      responses:
        "200":
          description: The new card, or an event stream if Accept asks for one.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Card" }
            text/event-stream:
              schema: { $ref: "#/components/schemas/Events" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "502": { $ref: "#/components/responses/AgentFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "504": { $ref: "#/components/responses/OverBudget" }
  /voice:
    get:
      operationId: showVoice
      summary: Say which sources the bridge serves
      responses:
        "200":
          description: The sources folder, and the id that stands for it.
          content:
            application/json:
              schema:
                type: object
                required: [id, folder]
                properties:
                  id: { type: string }
                  folder: { type: string }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /history:
    parameters:
      - name: voice
        in: query
        required: true
        description: The id from /voice. Another is a 400, so that a client cannot mix two folders' histories.
        schema: { type: string }
    get:
      operationId: listHistory
      summary: List the panel's prompts and drafts, newest first, at most 100 at a time
      parameters:
        - { name: before, in: query, schema: { $ref: "#/components/schemas/EntryId" } }
      responses:
        "200":
          description: A page. If there is `more`, ask again with its last id as `before`.
          content:
            application/json:
              schema:
                type: object
                required: [entries, more]
                properties:
                  entries: { type: array, items: { $ref: "#/components/schemas/Entry" } }
                  more: { type: boolean }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
    post:
      operationId: saveEntry
      summary: Store an entry, unless the one stored under its id has the same `changed_at` or a later one
      requestBody:
        required: true
        description: At most 16 MiB.
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Entry" }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: deleteEntry
      summary: Delete an entry, if it is there
      parameters:
        - { name: id, in: query, required: true, schema: { $ref: "#/components/schemas/EntryId" } }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /health:
    get:
      operationId: health
      summary: Say that the bridge is up and, given the token, what state the card is in
      security: [{}, { token: [] }]
      responses:
        "200":
          description: Without the token, only `status`.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: { const: up }
                  card: { $ref: "#/components/schemas/CardState" }
                  sources: { type: integer, description: How many source files there are now. }
                  agent: { type: [string, "null"], description: Null when it is not installed. }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /health/live:
    get:
      operationId: live
      summary: Liveness, which touches nothing
      security: []
      responses:
        "200": { $ref: "#/components/responses/Probe" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /health/ready:
    get:
      operationId: ready
      summary: Readiness, which needs a source, and an agent that is installed and is not known to be failing
      security: []
      responses:
        "200": { $ref: "#/components/responses/Probe" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Probe" }
  /session:
    post:
      operationId: redeemLink
      summary: Exchange the code of a panel link for the token, once
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              additionalProperties: false
              properties:
                code: { type: string }
      responses:
        "200":
          description: The bearer token.
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: { type: string }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorised" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /:
    get:
      operationId: panel
      summary: The panel
      security: []
      responses:
        "200":
          description: A page, which loads /panel.js, /panel.css and /icon.svg.
          content:
            text/html: {}
        "403": { $ref: "#/components/responses/Forbidden" }
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
        "403": { $ref: "#/components/responses/Forbidden" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  responses:
    Done:
      description: The change is on disk.
      content:
        application/json:
          schema: { type: object }
    Probe:
      description: Each check, with a reason code if it fails.
      content:
        application/json:
          schema:
            type: object
            required: [status, checks]
            properties:
              status: { enum: [pass, fail] }
              checks:
                type: object
                additionalProperties:
                  type: object
                  required: [status]
                  properties:
                    status: { enum: [pass, fail] }
                    reason: { type: string }
    BadRequest:
      description: Correct the request.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties:
              code: { enum: [invalid_request, request_too_large] }
    Unauthorised:
      description: Send the bridge's token. This is never about the agent's login.
      headers:
        WWW-Authenticate: { required: true, schema: { type: string } }
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties:
              code: { enum: [token_missing, token_invalid] }
    Forbidden:
      description: The Host or the Origin is not the bridge's own.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties:
              code: { enum: [host_forbidden, origin_forbidden] }
    Unusable:
      description: The agent answered, but not with a draft. Read its text, edit it, or try again.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            required: [raw_text]
            properties:
              code: { enum: [draft_empty, draft_refused, draft_unparseable, draft_truncated] }
    AgentFailed:
      description: Read the agent's message, and try again.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties:
              code: { enum: [agent_failed, agent_protocol, agent_used_tools, card_compile_failed] }
    Unavailable:
      description: Run the command in `next_step`, or wait.
      headers:
        Retry-After: { description: "In seconds, when known.", schema: { type: integer } }
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties:
              code:
                enum:
                  - agent_not_installed
                  - agent_not_logged_in
                  - agent_rate_limited
                  - sources_missing
                  - state_unwritable
                  - busy
                  - shutting_down
    OverBudget:
      description: Try again, or raise the budget that is named.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            required: [budget, budget_ms, elapsed_ms, raw_text]
            properties:
              code: { enum: [compile_timeout, draft_timeout] }
  schemas:
    CardState:
      enum: [cold, compiling, stale, warm]
    Card:
      type: object
      required: [state, sources, card, compiled_at, notes]
      properties:
        state: { $ref: "#/components/schemas/CardState" }
        sources: { type: integer, description: How many source files there are now. }
        card: { type: [string, "null"], description: Null until one has been compiled. }
        compiled_at: { type: [string, "null"], format: date-time }
        notes:
          type: array
          description: The sources that were skipped or shortened.
          items:
            type: object
            required: [path, note]
            properties:
              path: { type: string }
              note: { type: string }
    EntryId:
      type: string
      pattern: '^\d{13}-[\da-f]{8}$'
      description: When the entry was begun, in milliseconds since 1970, and a random part.
    Entry:
      type: object
      required: [id, kind, changed_at]
      additionalProperties: false
      properties:
        id: { $ref: "#/components/schemas/EntryId" }
        kind: { enum: [request, draft, unfinished, declined, edited] }
        text: { type: string, description: "A request's prompt, or a draft." }
        context: { type: string, description: A request's context. }
        changed_at: { type: string, format: date-time, description: "In UTC, with milliseconds." }
    Events:
      type: string
      description: |
        Server-sent events, each with JSON data. The last is `done` or `problem`.
        - `progress`, each second: `{ phase: "compiling" | "queued" | "drafting", elapsed_ms, budget_ms }`
        - `text`: `{ text }`, more of the draft, as a preview
        - `done`: the body of the plain 200
        - `problem`: a Problem, whose `status` is the one that a plain request would have had
    Problem:
      type: object
      description: RFC 9457.
      required: [type, title, status, detail, code, next_step, retryable]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        detail: { type: string }
        code: { type: string }
        next_step: { type: string, minLength: 1 }
        retryable: { type: boolean, description: Whether the same request could succeed later. }
        errors:
          type: array
          items:
            type: object
            required: [pointer, detail]
            properties:
              pointer: { type: string, description: A JSON pointer into the request's body. }
              detail: { type: string }
        raw_text: { type: string, description: "What the model wrote, even if that is nothing." }
        reason:
          enum: [draft_empty, draft_refused, draft_unparseable, draft_truncated]
          description: For `card_compile_failed`, the code that the same reply would have had as a draft.
        exit_code: { type: [integer, "null"], description: Null when a signal ended the agent. }
        agent_version: { type: string }
        stderr_tail: { type: string, description: "The end of the agent's log, with credentials removed." }
        retry_after_s: { type: integer }
        budget: { enum: [compile, request] }
        budget_ms: { type: integer }
        elapsed_ms: { type: integer }
