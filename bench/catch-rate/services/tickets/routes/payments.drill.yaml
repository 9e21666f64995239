version: 1
scenarios:
  - name: a reservation is paid
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Symphony, venue: Town Hall, startsAt: "2099-04-01T19:30:00Z", priceCents: 5000, capacity: 400 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Symphony
            venue: Town Hall
            startsAt: "2099-04-01T19:30:00.000Z"
            priceCents: 5000
            capacity: 400
            seatsLeft: 400
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Symphony
                    venue: Town Hall
                    starts_at: "2099-04-01T19:30:00+00:00"
                    price_cents: 5000
                    capacity: 400
                    seats_left: 400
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
            totalCents: 10000
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 400, 398 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 2
                    total_cents: 10000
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
            totalCents: 10000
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
                json: { amountCents: 10000, currency: EUR, paymentMethod: pm_visa }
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
            totalCents: 10000
            status: paid
            promoCode: null
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }

  - name: a discounted reservation is charged the lower total
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json:
          title: Ballet
          venue: Town Hall
          startsAt: "2099-04-02T19:30:00Z"
          priceCents: 6000
          capacity: 250
          promoCodes: [{ code: STUDENT, percentOff: 50 }]
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Ballet
            venue: Town Hall
            startsAt: "2099-04-02T19:30:00.000Z"
            priceCents: 6000
            capacity: 250
            seatsLeft: 250
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Ballet
                    venue: Town Hall
                    starts_at: "2099-04-02T19:30:00+00:00"
                    price_cents: 6000
                    capacity: 250
                    seats_left: 250
              promo_codes:
                added:
                  - { event_id: "${{ vars.event }}", code: STUDENT, percent_off: 50 }
          leftOut: { db.events: 6Hi~~pWF.., db.promo_codes: acVdC }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: insert promo_codes }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 1, promoCode: STUDENT }
        expect: { status: 201 }
        capture: { reservation: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 1
            totalCents: 3000
            status: held
            promoCode: STUDENT
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 250, 249 ]
              promo_codes:
                changed:
                  - redeemed_at: [ null, "${{ any.timestamp }}" ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 1
                    total_cents: 3000
                    promo_code: STUDENT
          keys:
            db.events:
              - { id: "${{ vars.event }}" }
            db.promo_codes:
              - { event_id: "${{ vars.event }}", code: STUDENT }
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
            seats: 1
            totalCents: 3000
            status: paid
            promoCode: STUDENT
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
                json: { amountCents: 3000, currency: EUR, paymentMethod: pm_visa }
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

  - name: a paid reservation is refunded
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Rock Night, venue: Town Hall, startsAt: "2099-04-03T19:30:00Z", priceCents: 3500, capacity: 150 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Rock Night
            venue: Town Hall
            startsAt: "2099-04-03T19:30:00.000Z"
            priceCents: 3500
            capacity: 150
            seatsLeft: 150
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Rock Night
                    venue: Town Hall
                    starts_at: "2099-04-03T19:30:00+00:00"
                    price_cents: 3500
                    capacity: 150
                    seats_left: 150
          leftOut: { db.events: 6Hi~~pWF.. }
          untouched: [ cache ]
          queries:
            - { indexed: insert events }
            - { indexed: select users where token_hash }
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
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
            totalCents: 10500
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 150, 147 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 3
                    total_cents: 10500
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
            seats: 3
            totalCents: 10500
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
                  - { reservation_id: "${{ vars.reservation }}", number: 3 }
                  - { reservation_id: "${{ vars.reservation }}", number: 1 }
                  - { reservation_id: "${{ vars.reservation }}", number: 2 }
            payments:
              - request: POST /charges
                json: { amountCents: 10500, currency: EUR, paymentMethod: pm_visa }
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
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Rock Night
            venue: Town Hall
            startsAt: "2099-04-03T19:30:00.000Z"
            priceCents: 3500
            capacity: 150
            seatsLeft: 147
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
            seats: 3
            totalCents: 10500
            status: refunded
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 147, 150 ]
              reservations:
                changed:
                  - status: [ paid, refunded ]
                    refund_id: [ null, "re_${{ any.uuid }}" ]
              tickets:
                removed:
                  - { reservation_id: "${{ vars.reservation }}", number: 3 }
                  - { reservation_id: "${{ vars.reservation }}", number: 1 }
                  - { reservation_id: "${{ vars.reservation }}", number: 2 }
            payments:
              - request: POST /refunds
                json: { chargeId: "ch_${{ any.uuid }}", amountCents: 10500 }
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
      - request: GET /reservations/${{ vars.reservation }}
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.reservation }}"
            eventId: "${{ vars.event }}"
            seats: 3
            totalCents: 10500
            status: refunded
            promoCode: null
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: "select reservations where id, user_id" }
            - { indexed: select users where token_hash }
      - request: GET /events/${{ vars.event }}
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ vars.event }}"
            title: Rock Night
            venue: Town Hall
            startsAt: "2099-04-03T19:30:00.000Z"
            priceCents: 3500
            capacity: 150
            seatsLeft: 150
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }

  - name: a buyer comes back for one more seat
    steps:
      - request: POST /events
        headers: { authorization: "Bearer ${{ vars.organizer }}" }
        json: { title: Magic Show, venue: Town Hall, startsAt: "2099-04-04T19:30:00Z", priceCents: 2000, capacity: 70 }
        expect: { status: 201 }
        capture: { event: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            title: Magic Show
            venue: Town Hall
            startsAt: "2099-04-04T19:30:00.000Z"
            priceCents: 2000
            capacity: 70
            seatsLeft: 70
          effects:
            db:
              events:
                added:
                  - organizer_id: "${{ any.uuid }}"
                    title: Magic Show
                    venue: Town Hall
                    starts_at: "2099-04-04T19:30:00+00:00"
                    price_cents: 2000
                    capacity: 70
                    seats_left: 70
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
            totalCents: 4000
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 70, 68 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 2
                    total_cents: 4000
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
            totalCents: 4000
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
            payments:
              - request: POST /charges
                json: { amountCents: 4000, currency: EUR, paymentMethod: pm_visa }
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
      - request: POST /events/${{ vars.event }}/reservations
        headers: { authorization: "Bearer ${{ vars.buyer }}" }
        json: { seats: 1 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json; charset=utf-8 }
          json:
            id: "${{ any.uuid }}"
            eventId: "${{ vars.event }}"
            seats: 1
            totalCents: 2000
            status: held
            promoCode: null
          effects:
            db:
              events:
                changed:
                  - seats_left: [ 68, 67 ]
              reservations:
                added:
                  - event_id: "${{ vars.event }}"
                    user_id: "${{ any.uuid }}"
                    seats: 1
                    total_cents: 2000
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
            title: Magic Show
            venue: Town Hall
            startsAt: "2099-04-04T19:30:00.000Z"
            priceCents: 2000
            capacity: 70
            seatsLeft: 67
            organizer: Organizer
          effects: {}
          untouched: [ cache ]
          queries:
            - { indexed: select events where id; users }
