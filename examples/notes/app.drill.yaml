# yaml-language-server: $schema=../../schemas/drill.schema.json
version: 1
scenarios:
  - name: not ready while the database is down
    steps:
      - request: GET /health/ready
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { database: ok }
      - fault: { db: down }
      - request: GET /health/ready
        expect: { status: 503, names: db }
        recorded:
          status: 503
          headers: { content-type: application/json }
          json: { database: unreachable }

  - name: a note is stored
    steps:
      - request: POST /notes
        body: water the plants
        expect: { status: 201, needs: [db] }
        capture: { id: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: "${{ any.number }}", text: water the plants }
          queries:
            - { indexed: insert notes }
