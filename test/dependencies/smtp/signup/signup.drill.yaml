scenarios:
  - name: signs up
    steps:
      - request: POST /signup
        expect: { status: 200 }
        capture:
          link: effect:$.outbox[0].links[*] matching .*/verify.*
          code: 'effect:$.outbox[0].text matching Code: (\d{6})'
      - request: GET ${{ vars.link }}
        expect: { status: 200 }
      - request: GET /verify?secret=${{ vars.code }}
        expect: { status: 200 }
