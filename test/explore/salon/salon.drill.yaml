version: 1
scenarios:
  - name: booking
    steps:
      - request: POST /slots
        headers: { authorization: "${{ vars.stylist }}" }
        json: { day: "2099-03-02" }
        capture: { slot: $.id }
      - request: POST /bookings
        headers: { authorization: "${{ vars.client }}" }
        json: { slot: "${{ vars.slot }}" }
        capture: { booking: $.id }
      - { request: GET /bookings, headers: { authorization: "${{ vars.client }}" } }
      - { request: "POST /cancellations/${{ vars.booking }}", headers: { authorization: "${{ vars.client }}" } }
  - name: price
    steps:
      - request: POST /slots
        headers: { authorization: "${{ vars.stylist }}" }
        json: { day: "2099-03-03" }
        capture: { slot: $.id }
      - { request: "PUT /slots/${{ vars.slot }}", headers: { authorization: "${{ vars.stylist }}" }, json: { price: 40 } }
  - name: album
    steps:
      - request: POST /albums
        headers: { authorization: "${{ vars.client }}" }
        json: { title: Short cuts }
        capture: { album: $.id }
      - { request: "GET /albums/${{ vars.album }}", headers: { authorization: "${{ vars.client }}" } }
