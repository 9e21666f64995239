version: 1
scenarios:
  - name: a new user follows the mailed link
    steps:
      - request: POST /signups
        json: { email: ada@example.com }
        capture: { link: "effect:$.mail[0].links[0]" }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { status: mailed }
          effects:
            db:
              users:
                added:
                  - { email: ada@example.com }
            mail:
              - { from: hello@example.com, to: ada@example.com, subject: Welcome }
          leftOut: { db.users: 3Lb_LPEa..pWF.. }
          untouched: [ queue ]
          queries:
            - { indexed: insert users }
      - request: GET ${{ vars.link }}
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { token: "${{ any.uuid }}" }
          effects:
            db:
              users:
                changed:
                  - is_confirmed: [ false, true ]
          leftOut: { db.users: PEa..giR==pWF.. }
          untouched: [ queue ]
          queries:
            - { indexed: update users where token }

  - name: a paid invoice gets a receipt
    steps:
      - request: POST /invoices
        headers: { authorization: "Bearer ${{ vars.token }}" }
        json: { id: "${{ uuid }}", amount: 1500 }
        capture: { invoice: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: "${{ uuid }}", amount: 1500 }
          effects:
            db:
              invoices:
                added:
                  - { user_id: 1, amount: 1500 }
            stripe:
              - request: POST /v1/payment_intents
                form:
                  amount: "1500"
                  currency: eur
                  metadata[invoice]: "${{ vars.invoice }}"
                idempotency-key: "invoice-${{ vars.invoice }}"
          leftOut: { db.invoices: BzwNfbzKdCpWF.. }
          untouched: [ queue ]
          queries:
            - { indexed: insert invoices }
            - { indexed: "select users where is_confirmed, token" }
      - request: POST /webhooks/stripe
        sign: { scheme: stripe, secret: "${{ env.STRIPE_WEBHOOK_SECRET }}" }
        json:
          id: evt_${{ uuid }}
          type: payment_intent.succeeded
          data: { object: { metadata: { invoice: "${{ vars.invoice }}" } } }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { received: true }
          effects:
            db:
              invoices:
                changed:
                  - status: [ open, paid ]
                    receipt: [ null, "receipts/${{ vars.invoice }}.txt" ]
            files:
              objects:
                added:
                  - { key: "receipts/${{ vars.invoice }}.txt", size: 16, type: text/plain }
          keys:
            db.invoices:
              - { id: "${{ vars.invoice }}" }
          leftOut: { db.invoices: -J1==pWF==zzj== }
          untouched: [ queue ]
          queries:
            - { indexed: update invoices where id }
      - request: GET /invoices/${{ vars.invoice }}
        headers: { authorization: "Bearer ${{ vars.token }}" }
        capture: { receipt: $.receipt }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            status: paid
            receipt: "${{ files.url }}/${{ files.bucket }}/receipts/${{ vars.invoice }}.txt?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Content-Sha256=UNSIGNED-PAYLOAD&X-Amz-Credential=app%2F${{ any.datestamp }}%2Fus-east-1%2Fs3%2Faws4_request&X-Amz-Date=${{ any.datestamp }}T${{ any.number }}Z&X-Amz-Expires=900&X-Amz-Signature=${{ any.string }}&X-Amz-SignedHeaders=host&x-amz-checksum-mode=ENABLED&x-id=GetObject"
          effects: {}
          untouched: [ queue ]
          queries:
            - { indexed: "select invoices where id, user_id" }
            - { indexed: "select users where is_confirmed, token" }
      - request: GET ${{ vars.receipt }}
        recorded:
          status: 200
          headers: { content-type: text/plain }
          text: "Paid: 1500 cents"
          effects: {}
          untouched: [ queue ]
