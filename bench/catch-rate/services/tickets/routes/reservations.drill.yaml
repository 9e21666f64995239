version: 1
scenarios:
  - name: a reservation can be read back
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Piano Recital, venue: Town Hall, startsAt: "2099-03-01T19:30:00Z", priceCents: 2500, capacity: 100 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Piano Recital
            venue: Town Hall
            startsAt: "2099-03-01T19:30:00.000Z"
            priceCents: 2500
            capacity: 100
            seatsLeft: 100
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Piano Recital
                    venue: Town Hall
                    starts_at: "2099-03-01T19:30:00+00:00"
                    price_cents: 2500
                    capacity: 100
                    seats_left: 100
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 2 }
        expect: { status: 201 }
        capture: { reservation: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 5000
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 100, 98 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 2
                    total_cents: 5000
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: 1eqdC6AmdC6Hi~~Bzw_NJHmdCLHXdCpWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert reservations }
            - { indexed: select events where id }
            - { indexed: select users where token_hash }
            - { indexed: "update events where id, seats_left" }
      - request: GET /reservations/${{ vars.reservation }}
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 5000
            status: held
            promoCode: null
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }

  - name: reserving lowers the seats on the event's page
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Comedy Hour, venue: Town Hall, startsAt: "2099-03-02T19:30:00Z", priceCents: 1500, capacity: 50 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Comedy Hour
            venue: Town Hall
            startsAt: "2099-03-02T19:30:00.000Z"
            priceCents: 1500
            capacity: 50
            seatsLeft: 50
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Comedy Hour
                    venue: Town Hall
                    starts_at: "2099-03-02T19:30:00+00:00"
                    price_cents: 1500
                    capacity: 50
                    seats_left: 50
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
            title: Comedy Hour
            venue: Town Hall
            startsAt: "2099-03-02T19:30:00.000Z"
            priceCents: 1500
            capacity: 50
            seatsLeft: 50
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 3 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 3
            totalCents: 4500
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 50, 47 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 3
                    total_cents: 4500
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: 1eqdC6AmdC6Hi~~Bzw_NJHmdCLHXdCpWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert reservations }
            - { indexed: select events where id }
            - { indexed: select users where token_hash }
            - { indexed: "update events where id, seats_left" }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Comedy Hour
            venue: Town Hall
            startsAt: "2099-03-02T19:30:00.000Z"
            priceCents: 1500
            capacity: 50
            seatsLeft: 47
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }

  - name: a promo code lowers the total
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json:
          title: Opera Evening
          venue: Town Hall
          startsAt: "2099-03-03T19:30:00Z"
          priceCents: 8000
          capacity: 200
          promoCodes: [{ code: FRIEND, percentOff: 25 }]
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Opera Evening
            venue: Town Hall
            startsAt: "2099-03-03T19:30:00.000Z"
            priceCents: 8000
            capacity: 200
            seatsLeft: 200
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Opera Evening
                    venue: Town Hall
                    starts_at: "2099-03-03T19:30:00+00:00"
                    price_cents: 8000
                    capacity: 200
                    seats_left: 200
              promo_codes:
                added:
                  - { event_id: "${{ vars.event }}", code: FRIEND, percent_off: 25 }
          leftOut: { db.events: 6Hi~~pWF.., db.promo_codes: acVdC }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: insert promo_codes }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 2, promoCode: friend }
        expect: { status: 201 }
        capture: { reservation: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 12000
            status: held
            promoCode: FRIEND
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 200, 198 ]
              promo_codes:
                changed:
                  - redeemed_at: [ null, "${{ any.timestamp }}" ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 2
                    total_cents: 12000
                    promo_code: FRIEND
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
            db.promo_codes:
              - { event_id: "${{ vars.event }}", code: FRIEND }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.promo_codes: V8f==VpT==sx3==
            db.reservations: 1eqdC6AmdC6Hi~~Bzw_NJHmdCpWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert reservations }
            - { indexed: select events where id }
            - { indexed: select users where token_hash }
            - { indexed: "update events where id, seats_left" }
            - { indexed: "update promo_codes where code, event_id, redeemed_at" }
      - request: GET /reservations/${{ vars.reservation }}
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 12000
            status: held
            promoCode: FRIEND
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }

  - name: two buyers take the last seats
    steps:
      - request: POST /users
        json: { name: Grace, email: "grace-${{ uuid }}@example.com" }
        expect: { status: 201 }
        capture: { grace: $.token }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            email: "grace-${{ uuid }}@example.com"
            name: Grace
            token: "${{ any.string }}"
          effects:
            db:
              users:
                added:
                  - email: "grace-${{ uuid }}@example.com"
                    name: Grace
                    token_hash: "${{ any.string }}"
          leftOut: { db.users: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert users }
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Wine Tasting, venue: Town Hall, startsAt: "2099-03-04T19:30:00Z", priceCents: 4000, capacity: 4 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Wine Tasting
            venue: Town Hall
            startsAt: "2099-03-04T19:30:00.000Z"
            priceCents: 4000
            capacity: 4
            seatsLeft: 4
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Wine Tasting
                    venue: Town Hall
                    starts_at: "2099-03-04T19:30:00+00:00"
                    price_cents: 4000
                    capacity: 4
                    seats_left: 4
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 2 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 8000
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 4, 2 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 2
                    total_cents: 8000
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: 1eqdC6AmdC6Hi~~Bzw_NJHmdCLHXdCpWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert reservations }
            - { indexed: select events where id }
            - { indexed: select users where token_hash }
            - { indexed: "update events where id, seats_left" }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.grace }}" }
        json: { seats: 2 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 8000
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 2, 0 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 2
                    total_cents: 8000
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: 1eqdC6AmdC6Hi~~Bzw_NJHmdCLHXdCpWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert reservations }
            - { indexed: select events where id }
            - { indexed: select users where token_hash }
            - { indexed: "update events where id, seats_left" }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Wine Tasting
            venue: Town Hall
            startsAt: "2099-03-04T19:30:00.000Z"
            priceCents: 4000
            capacity: 4
            seatsLeft: 0
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }

  - name: cancelling an unpaid reservation frees its seats
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Film Premiere, venue: Town Hall, startsAt: "2099-03-05T19:30:00Z", priceCents: 1200, capacity: 80 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Film Premiere
            venue: Town Hall
            startsAt: "2099-03-05T19:30:00.000Z"
            priceCents: 1200
            capacity: 80
            seatsLeft: 80
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Film Premiere
                    venue: Town Hall
                    starts_at: "2099-03-05T19:30:00+00:00"
                    price_cents: 1200
                    capacity: 80
                    seats_left: 80
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 4 }
        expect: { status: 201 }
        capture: { reservation: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 4
            totalCents: 4800
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 80, 76 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 4
                    total_cents: 4800
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: 1eqdC6AmdC6Hi~~Bzw_NJHmdCLHXdCpWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert reservations }
            - { indexed: select events where id }
            - { indexed: select users where token_hash }
            - { indexed: "update events where id, seats_left" }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Film Premiere
            venue: Town Hall
            startsAt: "2099-03-05T19:30:00.000Z"
            priceCents: 1200
            capacity: 80
            seatsLeft: 76
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }
      - request: POST /reservations/${{ vars.reservation }}/cancel
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 4
            totalCents: 4800
            status: cancelled
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 76, 80 ]
              reservations:
                changed:
                  - status: [ held, cancelled ]
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
            db.reservations:
              - { id: "${{ vars.reservation }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: -J1==1eq==6Am==6Hi==JHm==JTC==LHX==V8f==pWF..ze2==
          untouched: [ cache ]
          queries:
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }
            - { indexed: update events where id }
            - { indexed: update reservations where id }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Film Premiere
            venue: Town Hall
            startsAt: "2099-03-05T19:30:00.000Z"
            priceCents: 1200
            capacity: 80
            seatsLeft: 80
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }
