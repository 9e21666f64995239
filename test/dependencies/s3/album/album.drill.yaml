scenarios:
  - name: keeps photos
    steps:
      - request: POST /photos
      - request: DELETE /cover
      - request: POST /uploads
        capture: { put: $.put, get: $.get }
      - request: PUT ${{ vars.put }}
        headers: { content-type: text/csv }
        body: a,b
      - request: GET ${{ vars.get }}
        expect: { status: 200 }
