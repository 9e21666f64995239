version: 1
scenarios:
  - name: the service is alive and ready
    steps:
      - request: GET /healthz
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json: { status: alive }
          effects: {}
          untouched: [ cache ]
      - request: GET /readyz
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json: { status: ready }
          effects: {}
          untouched: [ cache ]

  - name: events are listed soonest first, a page at a time
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Spring Gala, venue: Town Hall, startsAt: "2099-03-20T19:30:00Z", priceCents: 4500, capacity: 300 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Spring Gala
            venue: Town Hall
            startsAt: "2099-03-20T19:30:00.000Z"
            priceCents: 4500
            capacity: 300
            seatsLeft: 300
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Spring Gala
                    venue: Town Hall
                    starts_at: "2099-03-20T19:30:00+00:00"
                    price_cents: 4500
                    capacity: 300
                    seats_left: 300
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: New Year Concert, venue: Town Hall, startsAt: "2099-01-01T19:30:00Z", priceCents: 6000, capacity: 500 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: New Year Concert
            venue: Town Hall
            startsAt: "2099-01-01T19:30:00.000Z"
            priceCents: 6000
            capacity: 500
            seatsLeft: 500
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: New Year Concert
                    venue: Town Hall
                    starts_at: "2099-01-01T19:30:00+00:00"
                    price_cents: 6000
                    capacity: 500
                    seats_left: 500
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Winter Jazz, venue: Town Hall, startsAt: "2099-02-10T19:30:00Z", priceCents: 2500, capacity: 120 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Winter Jazz
            venue: Town Hall
            startsAt: "2099-02-10T19:30:00.000Z"
            priceCents: 2500
            capacity: 120
            seatsLeft: 120
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Winter Jazz
                    venue: Town Hall
                    starts_at: "2099-02-10T19:30:00+00:00"
                    price_cents: 2500
                    capacity: 120
                    seats_left: 120
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: GET /events?limit=2
        expect: { status: 200 }
        capture: { next: $.next }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                title: New Year Concert
                venue: Town Hall
                startsAt: "2099-01-01T19:30:00.000Z"
                priceCents: 6000
                capacity: 500
                seatsLeft: 500
              - id: "${{ vars.next }}"
                title: Winter Jazz
                venue: Town Hall
                startsAt: "2099-02-10T19:30:00.000Z"
                priceCents: 2500
                capacity: 120
                seatsLeft: 120
            next: "${{ any.uuid }}"
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select events where id, starts_at; limit n" }
      - request: GET /events?limit=2&after=${{ vars.next }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                title: Spring Gala
                venue: Town Hall
                startsAt: "2099-03-20T19:30:00.000Z"
                priceCents: 4500
                capacity: 300
                seatsLeft: 300
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select events where id, starts_at; limit n" }

  - name: a new user puts on an event
    steps:
      - request: POST /users
        json: { name: Ada, email: "ada-${{ uuid }}@example.com" }
        expect: { status: 201 }
        capture: { ada: $.token }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            email: "ada-${{ uuid }}@example.com"
            name: Ada
            token: "${{ any.string }}"
          effects:
            db:
              users:
                added:
                  - email: "ada-${{ uuid }}@example.com"
                    name: Ada
                    token_hash: "${{ any.string }}"
          leftOut: { db.users: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert users }
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.ada }}" }
        json: { title: Poetry Night, venue: Town Hall, startsAt: "2099-04-05T19:30:00Z", priceCents: 800, capacity: 60 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Poetry Night
            venue: Town Hall
            startsAt: "2099-04-05T19:30:00.000Z"
            priceCents: 800
            capacity: 60
            seatsLeft: 60
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Poetry Night
                    venue: Town Hall
                    starts_at: "2099-04-05T19:30:00+00:00"
                    price_cents: 800
                    capacity: 60
                    seats_left: 60
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Poetry Night
            venue: Town Hall
            startsAt: "2099-04-05T19:30:00.000Z"
            priceCents: 800
            capacity: 60
            seatsLeft: 60
            organizer: Ada
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }

  - name: an event's page reads the same the second time
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: String Quartet, venue: Town Hall, startsAt: "2099-05-12T19:30:00Z", priceCents: 3200, capacity: 90 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: String Quartet
            venue: Town Hall
            startsAt: "2099-05-12T19:30:00.000Z"
            priceCents: 3200
            capacity: 90
            seatsLeft: 90
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: String Quartet
                    venue: Town Hall
                    starts_at: "2099-05-12T19:30:00+00:00"
                    price_cents: 3200
                    capacity: 90
                    seats_left: 90
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: String Quartet
            venue: Town Hall
            startsAt: "2099-05-12T19:30:00.000Z"
            priceCents: 3200
            capacity: 90
            seatsLeft: 90
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: String Quartet
            venue: Town Hall
            startsAt: "2099-05-12T19:30:00.000Z"
            priceCents: 3200
            capacity: 90
            seatsLeft: 90
            organizer: Organizer
          effects: {}
          untouched: [ cache ]

  - name: an event is created with promo codes
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json:
          title: Summer Festival
          venue: Town Hall
          startsAt: "2099-06-21T19:30:00Z"
          priceCents: 9000
          capacity: 2000
          promoCodes: [{ code: EARLY, percentOff: 20 }, { code: PRESS, percentOff: 90 }]
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Summer Festival
            venue: Town Hall
            startsAt: "2099-06-21T19:30:00.000Z"
            priceCents: 9000
            capacity: 2000
            seatsLeft: 2000
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Summer Festival
                    venue: Town Hall
                    starts_at: "2099-06-21T19:30:00+00:00"
                    price_cents: 9000
                    capacity: 2000
                    seats_left: 2000
              promo_codes:
                added:
                  - { event_id: "${{ vars.event }}", code: EARLY, percent_off: 20 }
                  - { event_id: "${{ vars.event }}", code: PRESS, percent_off: 90 }
          leftOut: { db.events: 6Hi~~pWF.., db.promo_codes: acVdC }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: insert promo_codes }
            - { indexed: select users where token_hash }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Summer Festival
            venue: Town Hall
            startsAt: "2099-06-21T19:30:00.000Z"
            priceCents: 9000
            capacity: 2000
            seatsLeft: 2000
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }
      - request: GET /events
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                title: New Year Concert
                venue: Town Hall
                startsAt: "2099-01-01T19:30:00.000Z"
                priceCents: 6000
                capacity: 500
                seatsLeft: 500
              - id: "${{ any.uuid }}"
                title: Winter Jazz
                venue: Town Hall
                startsAt: "2099-02-10T19:30:00.000Z"
                priceCents: 2500
                capacity: 120
                seatsLeft: 120
              - id: "${{ any.uuid }}"
                title: Spring Gala
                venue: Town Hall
                startsAt: "2099-03-20T19:30:00.000Z"
                priceCents: 4500
                capacity: 300
                seatsLeft: 300
              - id: "${{ any.uuid }}"
                title: Poetry Night
                venue: Town Hall
                startsAt: "2099-04-05T19:30:00.000Z"
                priceCents: 800
                capacity: 60
                seatsLeft: 60
              - id: "${{ any.uuid }}"
                title: String Quartet
                venue: Town Hall
                startsAt: "2099-05-12T19:30:00.000Z"
                priceCents: 3200
                capacity: 90
                seatsLeft: 90
              - id: "${{ vars.event }}"
                title: Summer Festival
                venue: Town Hall
                startsAt: "2099-06-21T19:30:00.000Z"
                priceCents: 9000
                capacity: 2000
                seatsLeft: 2000
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select events where id, starts_at; limit n" }
