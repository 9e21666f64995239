version: 1
service:
  start: node api.js
  setup: node migrate.js
  live: /health/live
  ready: /health/ready
  workers:
    jobs: { start: node worker.js }
  env:
    APP_URL: http://127.0.0.1:${{ port }}
    DATABASE_URL: ${{ db.url }}
    REDIS_URL: ${{ queue.url }}
    SMTP_URL: ${{ mail.url }}
    S3_ENDPOINT: ${{ files.url }}
    S3_BUCKET: ${{ files.bucket }}
    S3_ACCESS_KEY: ${{ files.user }}
    S3_SECRET_KEY: ${{ files.password }}
    STRIPE_API_URL: ${{ stripe.url }}
    STRIPE_KEY: sk_test_only_for_drills
    STRIPE_WEBHOOK_SECRET: whsec_only_for_drills
dependencies:
  db: { type: postgres }
  queue: { type: redis }
  mail: { type: smtp, critical: false }
  files: { type: s3, critical: false }
  stripe:
    type: http
    critical: false
    stub:
      - request: POST /v1/payment_intents
        json: { id: "pi_${{ uuid }}", amount: "${{ request.form.amount | number }}" }
before:
  - request: POST /signups
    json: { email: regular@example.com }
    capture: { link: "effect:$.mail[0].links[0]" }
  - request: GET ${{ vars.link }}
    capture: { token: $.token }
traffic:
  - request: POST /signups
    json: { email: "${{ uuid }}@example.com" }
  - request: POST /invoices
    headers: { authorization: "Bearer ${{ vars.token }}" }
    json: { id: "${{ uuid }}", amount: 900 }
    capture: { invoice: $.id }
  - request: POST /webhooks/stripe
    sign: { scheme: stripe, secret: "${{ env.STRIPE_WEBHOOK_SECRET }}" }
    json:
      {
        id: "evt_${{ uuid }}",
        type: payment_intent.succeeded,
        data: { object: { metadata: { invoice: "${{ vars.invoice }}" } } },
      }
gate: [explore, upgrade]
