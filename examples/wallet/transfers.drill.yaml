# yaml-language-server: $schema=../../schemas/drill.schema.json
version: 1
scenarios:
  - name: money moves from one wallet to another
    steps:
      - request: POST /transfers
        json: { from: payer, to: payee, amount: 100 }
        expect: { status: 201 }
