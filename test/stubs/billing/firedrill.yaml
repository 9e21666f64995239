version: 1
service:
  start: node server.js
  env:
    STRIPE_HOST: ${{ stripe.host }}
    STRIPE_PORT: ${{ stripe.port }}
    HOOK_SECRET: whsec_bWFkZSB1cCBmb3IgZHJpbGxz
dependencies:
  stripe:
    type: http
    critical: false
    stub:
      - request: POST /v1/payment_intents
        json:
          id: pi_${{ uuid }}
          amount: ${{ request.form.amount | number }}
          confirmed: ${{ request.form.confirm | boolean }}
          description: ${{ request.form.description }}
          metadata: ${{ request.form.metadata }}
          payment_method_types: ${{ request.form.payment_method_types }}
          self: ${{ stripe.url }}/v1/payment_intents/pi_${{ uuid }}
          return_url: http://127.0.0.1:${{ port }}/paid
      - request: GET /v1/payment_intents/*
        answers:
          - json: { id: "${{ request.path.3 }}", status: processing }
          - json: { id: "${{ request.path.3 }}", status: succeeded }
      - request: POST /v1/refunds
        answers:
          - { status: 503, json: { error: { type: api_error } } }
          - { json: { id: "re_${{ uuid }}", status: succeeded } }
          - { status: 402, json: { error: { type: card_error } } }
