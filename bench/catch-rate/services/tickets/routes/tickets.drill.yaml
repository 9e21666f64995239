version: 1
scenarios:
  - name: a new user has no tickets
    steps:
      - request: POST /users
        json: { name: Alan, email: "alan-${{ uuid }}@example.com" }
        expect: { status: 201 }
        capture: { alan: $.token }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            email: "alan-${{ uuid }}@example.com"
            name: Alan
            token: "${{ any.string }}"
          effects:
            db:
              users:
                added:
                  - email: "alan-${{ uuid }}@example.com"
                    name: Alan
                    token_hash: "${{ any.string }}"
          leftOut: { db.users: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert users }
      - request: GET /tickets
        headers: { authorization: "Bearer ${{ vars.alan }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items: []
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - indexed: select events; reservations where user_id; tickets where id; limit n
            - { indexed: select users where token_hash }

  - name: paying issues a ticket for each seat
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Folk Evening, venue: Town Hall, startsAt: "2099-05-01T19:30:00Z", priceCents: 1800, capacity: 100 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Folk Evening
            venue: Town Hall
            startsAt: "2099-05-01T19:30:00.000Z"
            priceCents: 1800
            capacity: 100
            seatsLeft: 100
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Folk Evening
                    venue: Town Hall
                    starts_at: "2099-05-01T19:30:00+00:00"
                    price_cents: 1800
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
            totalCents: 3600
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
                    total_cents: 3600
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
      - request: POST /reservations/${{ vars.reservation }}/pay
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { paymentMethod: pm_visa }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 2
            totalCents: 3600
            status: paid
            promoCode: null
          effects:
            db:
              reservations:
                changed:
                  - status: [ held, paid ]
                    payment_method: [ null, pm_visa ]
                    charge_id: [ null, "ch_${{ any.uuid }}" ]
              tickets:
                added:
                  - { reservation_id: "${{ vars.reservation }}", number: 2 }
                  - { reservation_id: "${{ vars.reservation }}", number: 1 }
            payments:
              - request: POST /charges
                json: { amountCents: 3600, currency: EUR, paymentMethod: pm_visa }
                idempotency-key: "charge-${{ vars.reservation }}"
          keys:
            db.reservations:
              - { id: "${{ vars.reservation }}" }
          leftOut:
            db.reservations: -J1==1eq==6Hi==JTC==LHX==V8f==pWF..ze2==
            db.tickets: pWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert tickets }
            - { indexed: select events where id }
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }
            - { indexed: update reservations where id }
            - { indexed: update reservations where id }
      - request: GET /tickets
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                reservationId: "${{ vars.reservation }}"
                eventId: "${{ vars.event }}"
                title: Folk Evening
                venue: Town Hall
                startsAt: "2099-05-01T19:30:00.000Z"
              - id: "${{ any.uuid }}"
                reservationId: "${{ vars.reservation }}"
                eventId: "${{ vars.event }}"
                title: Folk Evening
                venue: Town Hall
                startsAt: "2099-05-01T19:30:00.000Z"
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - indexed: select events; reservations where user_id; tickets where id; limit n
            - { indexed: select users where token_hash }

  - name: tickets are listed a page at a time
    steps:
      - request: POST /users
        json: { name: Edith, email: "edith-${{ uuid }}@example.com" }
        expect: { status: 201 }
        capture: { edith: $.token }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            email: "edith-${{ uuid }}@example.com"
            name: Edith
            token: "${{ any.string }}"
          effects:
            db:
              users:
                added:
                  - email: "edith-${{ uuid }}@example.com"
                    name: Edith
                    token_hash: "${{ any.string }}"
          leftOut: { db.users: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert users }
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Puppet Theatre, venue: Town Hall, startsAt: "2099-05-02T19:30:00Z", priceCents: 900, capacity: 45 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Puppet Theatre
            venue: Town Hall
            startsAt: "2099-05-02T19:30:00.000Z"
            priceCents: 900
            capacity: 45
            seatsLeft: 45
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Puppet Theatre
                    venue: Town Hall
                    starts_at: "2099-05-02T19:30:00+00:00"
                    price_cents: 900
                    capacity: 45
                    seats_left: 45
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.edith }}" }
        json: { seats: 3 }
        expect: { status: 201 }
        capture: { reservation: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 3
            totalCents: 2700
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 45, 42 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 3
                    total_cents: 2700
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
      - request: POST /reservations/${{ vars.reservation }}/pay
        headers: { authorization: "Bearer ${{ vars.edith }}" }
        json: { paymentMethod: pm_visa }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 3
            totalCents: 2700
            status: paid
            promoCode: null
          effects:
            db:
              reservations:
                changed:
                  - status: [ held, paid ]
                    payment_method: [ null, pm_visa ]
                    charge_id: [ null, "ch_${{ any.uuid }}" ]
              tickets:
                added:
                  - { reservation_id: "${{ vars.reservation }}", number: 1 }
                  - { reservation_id: "${{ vars.reservation }}", number: 2 }
                  - { reservation_id: "${{ vars.reservation }}", number: 3 }
            payments:
              - request: POST /charges
                json: { amountCents: 2700, currency: EUR, paymentMethod: pm_visa }
                idempotency-key: "charge-${{ vars.reservation }}"
          keys:
            db.reservations:
              - { id: "${{ vars.reservation }}" }
          leftOut:
            db.reservations: -J1==1eq==6Hi==JTC==LHX==V8f==pWF..ze2==
            db.tickets: pWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert tickets }
            - { indexed: select events where id }
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }
            - { indexed: update reservations where id }
            - { indexed: update reservations where id }
      - request: GET /tickets?limit=2
        headers: { authorization: "Bearer ${{ vars.edith }}" }
        expect: { status: 200 }
        capture: { next: $.next }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                reservationId: "${{ vars.reservation }}"
                eventId: "${{ vars.event }}"
                title: Puppet Theatre
                venue: Town Hall
                startsAt: "2099-05-02T19:30:00.000Z"
              - id: "${{ vars.next }}"
                reservationId: "${{ vars.reservation }}"
                eventId: "${{ vars.event }}"
                title: Puppet Theatre
                venue: Town Hall
                startsAt: "2099-05-02T19:30:00.000Z"
            next: "${{ any.uuid }}"
          effects: {}
          untouched: [ cache ]
          queries:
            - indexed: select events; reservations where user_id; tickets where id; limit n
            - { indexed: select users where token_hash }
      - request: GET /tickets?limit=2&after=${{ vars.next }}
        headers: { authorization: "Bearer ${{ vars.edith }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                reservationId: "${{ vars.reservation }}"
                eventId: "${{ vars.event }}"
                title: Puppet Theatre
                venue: Town Hall
                startsAt: "2099-05-02T19:30:00.000Z"
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - indexed: select events; reservations where user_id; tickets where id; limit n
            - { indexed: select users where token_hash }

  - name: a refund withdraws the tickets
    steps:
      - request: POST /users
        json: { name: Noor, email: "noor-${{ uuid }}@example.com" }
        expect: { status: 201 }
        capture: { noor: $.token }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            email: "noor-${{ uuid }}@example.com"
            name: Noor
            token: "${{ any.string }}"
          effects:
            db:
              users:
                added:
                  - email: "noor-${{ uuid }}@example.com"
                    name: Noor
                    token_hash: "${{ any.string }}"
          leftOut: { db.users: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert users }
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Choir Concert, venue: Town Hall, startsAt: "2099-05-03T19:30:00Z", priceCents: 1400, capacity: 180 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Choir Concert
            venue: Town Hall
            startsAt: "2099-05-03T19:30:00.000Z"
            priceCents: 1400
            capacity: 180
            seatsLeft: 180
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Choir Concert
                    venue: Town Hall
                    starts_at: "2099-05-03T19:30:00+00:00"
                    price_cents: 1400
                    capacity: 180
                    seats_left: 180
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.noor }}" }
        json: { seats: 1 }
        expect: { status: 201 }
        capture: { reservation: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 1
            totalCents: 1400
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 180, 179 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 1
                    total_cents: 1400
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
      - request: POST /reservations/${{ vars.reservation }}/pay
        headers: { authorization: "Bearer ${{ vars.noor }}" }
        json: { paymentMethod: pm_visa }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 1
            totalCents: 1400
            status: paid
            promoCode: null
          effects:
            db:
              reservations:
                changed:
                  - status: [ held, paid ]
                    payment_method: [ null, pm_visa ]
                    charge_id: [ null, "ch_${{ any.uuid }}" ]
              tickets:
                added:
                  - { reservation_id: "${{ vars.reservation }}", number: 1 }
            payments:
              - request: POST /charges
                json: { amountCents: 1400, currency: EUR, paymentMethod: pm_visa }
                idempotency-key: "charge-${{ vars.reservation }}"
          keys:
            db.reservations:
              - { id: "${{ vars.reservation }}" }
          leftOut:
            db.reservations: -J1==1eq==6Hi==JTC==LHX==V8f==pWF..ze2==
            db.tickets: pWF..
          untouched: [ cache ]
          queries:
            - { indexed: insert tickets }
            - { indexed: select events where id }
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }
            - { indexed: update reservations where id }
            - { indexed: update reservations where id }
      - request: GET /tickets
        headers: { authorization: "Bearer ${{ vars.noor }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items:
              - id: "${{ any.uuid }}"
                reservationId: "${{ vars.reservation }}"
                eventId: "${{ vars.event }}"
                title: Choir Concert
                venue: Town Hall
                startsAt: "2099-05-03T19:30:00.000Z"
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - indexed: select events; reservations where user_id; tickets where id; limit n
            - { indexed: select users where token_hash }
      - request: POST /reservations/${{ vars.reservation }}/cancel
        headers: { authorization: "Bearer ${{ vars.noor }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 1
            totalCents: 1400
            status: refunded
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 179, 180 ]
              reservations:
                changed:
                  - status: [ paid, refunded ]
                    refund_id: [ null, "re_${{ any.uuid }}" ]
              tickets:
                removed:
                  - { reservation_id: "${{ vars.reservation }}", number: 1 }
            payments:
              - request: POST /refunds
                json: { chargeId: "ch_${{ any.uuid }}", amountCents: 1400 }
                idempotency-key: "refund-${{ vars.reservation }}"
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
            db.reservations:
              - { id: "${{ vars.reservation }}" }
          leftOut:
            db.events: 5iL==6Hi==7CG==K1l==SqN==Yks==pWF..qvI==
            db.reservations: -J1==6Am==6Hi==JHm==JTC==LHX==V8f==pWF..ze2==
          untouched: [ cache ]
          queries:
            - { indexed: delete tickets where reservation_id }
            - { indexed: select events where id }
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }
            - { indexed: update events where id }
            - { indexed: update reservations where id }
            - { indexed: update reservations where id }
      - request: GET /tickets
        headers: { authorization: "Bearer ${{ vars.noor }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            items: []
            next: null
          effects: {}
          untouched: [ cache ]
          queries:
            - indexed: select events; reservations where user_id; tickets where id; limit n
            - { indexed: select users where token_hash }
