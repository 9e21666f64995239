version: 1
scenarios:
  - name: notes
    steps:
      - { request: POST /notes, headers: { authorization: "Bearer ${{ vars.token }}" }, json: { title: Salary plans }, capture: { id: $.id }, expect: { status: 201 } }
      - { request: "GET /notes/${{ vars.id }}", headers: { authorization: "Bearer ${{ vars.token }}" }, expect: { status: 200 } }
      - { request: GET /costs/1, headers: { authorization: "Bearer ${{ vars.token }}" }, expect: { status: 200 } }
      - { request: POST /remarks, headers: { authorization: "Bearer ${{ vars.token }}" }, json: { note: "${{ vars.id }}", text: Later }, expect: { status: 201 } }
      - { request: GET /notes, headers: { authorization: "Bearer ${{ vars.token }}" }, expect: { status: 200 } }
      - { request: GET /me, headers: { authorization: "Bearer ${{ vars.token }}" }, expect: { status: 200 } }
      - { request: "PUT /notes/${{ vars.id }}", headers: { authorization: "Bearer ${{ vars.token }}" }, json: { title: Holidays }, expect: { status: 200 } }
      - { request: "DELETE /notes/${{ vars.id }}", headers: { authorization: "Bearer ${{ vars.token }}" }, expect: { status: 204 } }
