version: 1
scenarios:
  - name: the service is alive and ready
    steps:
      - request: GET /healthz
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { status: alive }
          effects: {}
      - request: GET /readyz
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json: { status: ready }
          effects: {}
  - name: a new patient has no appointments
    steps:
      - request: POST /patients
        json: { name: Nora New, email: nora@example.com }
        expect: { status: 201 }
        capture: { nora: $.token }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: 3
            name: Nora New
            email: nora@example.com
            token: "${{ any.string }}"
          effects:
            db:
              clinic_patient:
                added:
                  - name: Nora New
                    token_hash: "${{ any.string }}"
                    email: nora@example.com
          leftOut: { db.clinic_patient: pWF.. }
          queries:
            - { indexed: insert clinic_patient }
      - request: GET /appointments
        headers: { authorization: "Bearer ${{ vars.nora }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            appointments: []
            next: null
          effects: {}
          queries:
            - indexed: select clinic_appointment where patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
  - name: a new doctor's free slots are listed soonest first
    steps:
      - request: POST /internal/doctors
        json: { name: Dr Okafor }
        expect: { status: 201 }
        capture: { okafor: $.token, okaforId: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            name: Dr Okafor
            token: "${{ any.string }}"
          effects:
            db:
              clinic_doctor:
                added:
                  - { name: Dr Okafor, token_hash: "${{ any.string }}" }
          leftOut: { db.clinic_doctor: pWF.. }
          queries:
            - { indexed: insert clinic_doctor }
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.okafor }}" }
        json: { starts_at: "2099-03-02T10:00:00Z" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: 1, doctor_id: 2, starts_at: "2099-03-02T10:00:00Z" }
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-03-02T10:00:00+00:00"
                    is_free: true
                    doctor_id: "${{ vars.okaforId }}"
          leftOut: { db.clinic_slot: pWF.. }
          queries:
            - { indexed: insert clinic_slot }
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - { indexed: "select clinic_slot where doctor_id, starts_at; limit n" }
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.okafor }}" }
        json: { starts_at: "2099-03-02T09:00:00Z" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: 2, doctor_id: 2, starts_at: "2099-03-02T09:00:00Z" }
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-03-02T09:00:00+00:00"
                    is_free: true
                    doctor_id: "${{ vars.okaforId }}"
          leftOut: { db.clinic_slot: pWF.. }
          queries:
            - { indexed: insert clinic_slot }
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - { indexed: "select clinic_slot where doctor_id, starts_at; limit n" }
      - request: GET /doctors/${{ vars.okaforId }}/slots
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            slots:
              - { id: 2, doctor_id: 2, starts_at: "2099-03-02T09:00:00Z" }
              - { id: 1, doctor_id: 2, starts_at: "2099-03-02T10:00:00Z" }
            next: null
          effects: {}
          queries:
            - { indexed: select clinic_doctor where id; limit n }
            - indexed: select clinic_slot where doctor_id, is_free, starts_at; limit n
      - request: GET /doctors/${{ vars.okaforId }}/slots?after=2099-03-02T09:00:00Z
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            slots:
              - { id: 1, doctor_id: 2, starts_at: "2099-03-02T10:00:00Z" }
            next: null
          effects: {}
          queries:
            - { indexed: select clinic_doctor where id; limit n }
            - indexed: select clinic_slot where doctor_id, is_free, starts_at; limit n
  - name: a patient books a slot
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-03-03T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-03-03T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-03-03T09:00:00+00:00"
                    is_free: true
                    doctor_id: "${{ vars.doctorId }}"
          leftOut: { db.clinic_slot: pWF.. }
          queries:
            - { indexed: insert clinic_slot }
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - { indexed: "select clinic_slot where doctor_id, starts_at; limit n" }
      - request: POST /slots/${{ vars.slot }}/book
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 201 }
        capture: { appointment: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            status: booked
            slot_id: 3
            starts_at: "2099-03-03T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                added:
                  - { year: 2099, visits_left: 11, patient_id: 2 }
              clinic_appointment:
                added:
                  - { status: booked, patient_id: 2, slot_id: "${{ vars.slot }}" }
              clinic_slot:
                changed:
                  - is_free: [ true, false ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is booked
          keys:
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: pWF..
            db.clinic_appointment: pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_allowance }
            - { indexed: insert clinic_appointment }
            - { indexed: insert clinic_mail }
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - { indexed: select clinic_doctor; clinic_slot where id; limit n }
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where id, visits_left" }
            - { indexed: update clinic_slot where id }
      - request: GET /appointments/${{ vars.appointment }}
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: "${{ vars.appointment }}"
            status: booked
            slot_id: 3
            starts_at: "2099-03-03T09:00:00Z"
            doctor: Dr Quinn
            visits_left: 11
            prescriptions: []
          effects: {}
          queries:
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_prescription where appointment_id }
      - request: GET /doctors/${{ vars.doctorId }}/slots
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            slots: []
            next: null
          effects: {}
          queries:
            - { indexed: select clinic_doctor where id; limit n }
            - indexed: select clinic_slot where doctor_id, is_free, starts_at; limit n
  - name: cancelling gives back the slot and the visit
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-03-04T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-03-04T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-03-04T09:00:00+00:00"
                    is_free: true
                    doctor_id: "${{ vars.doctorId }}"
          leftOut: { db.clinic_slot: pWF.. }
          queries:
            - { indexed: insert clinic_slot }
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - { indexed: "select clinic_slot where doctor_id, starts_at; limit n" }
      - request: POST /slots/${{ vars.slot }}/book
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 201 }
        capture: { appointment: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            status: booked
            slot_id: 4
            starts_at: "2099-03-04T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                changed:
                  - visits_left: [ 11, 10 ]
              clinic_appointment:
                added:
                  - { status: booked, patient_id: 2, slot_id: "${{ vars.slot }}" }
              clinic_slot:
                changed:
                  - is_free: [ true, false ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is booked
          keys:
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: TLT==oGS==pWF..
            db.clinic_appointment: pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_appointment }
            - { indexed: insert clinic_mail }
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - { indexed: select clinic_doctor; clinic_slot where id; limit n }
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where id, visits_left" }
            - { indexed: update clinic_slot where id }
      - request: POST /appointments/${{ vars.appointment }}/cancel
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: 2
            status: cancelled
            slot_id: 4
            starts_at: "2099-03-04T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                changed:
                  - visits_left: [ 10, 11 ]
              clinic_appointment:
                changed:
                  - status: [ booked, cancelled ]
              clinic_slot:
                changed:
                  - is_free: [ false, true ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is cancelled
          keys:
            db.clinic_appointment:
              - { id: "${{ vars.appointment }}" }
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: TLT==oGS==pWF..
            db.clinic_appointment: 1Pv==oGS==pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_mail }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where patient_id, year" }
            - { indexed: update clinic_appointment where id }
            - { indexed: update clinic_slot where id }
      - request: GET /appointments/${{ vars.appointment }}
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: "${{ vars.appointment }}"
            status: cancelled
            slot_id: 4
            starts_at: "2099-03-04T09:00:00Z"
            doctor: Dr Quinn
            visits_left: 11
            prescriptions: []
          effects: {}
          queries:
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_prescription where appointment_id }
      - request: GET /doctors/${{ vars.doctorId }}/slots
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            slots:
              - id: 4
                doctor_id: "${{ vars.doctorId }}"
                starts_at: "2099-03-04T09:00:00Z"
            next: null
          effects: {}
          queries:
            - { indexed: select clinic_doctor where id; limit n }
            - indexed: select clinic_slot where doctor_id, is_free, starts_at; limit n
  - name: a cancelled slot can be booked again
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-03-05T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-03-05T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-03-05T09:00:00+00:00"
                    is_free: true
                    doctor_id: "${{ vars.doctorId }}"
          leftOut: { db.clinic_slot: pWF.. }
          queries:
            - { indexed: insert clinic_slot }
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - { indexed: "select clinic_slot where doctor_id, starts_at; limit n" }
      - request: POST /slots/${{ vars.slot }}/book
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 201 }
        capture: { appointment: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            status: booked
            slot_id: 5
            starts_at: "2099-03-05T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                changed:
                  - visits_left: [ 11, 10 ]
              clinic_appointment:
                added:
                  - { status: booked, patient_id: 2, slot_id: "${{ vars.slot }}" }
              clinic_slot:
                changed:
                  - is_free: [ true, false ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is booked
          keys:
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: TLT==oGS==pWF..
            db.clinic_appointment: pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_appointment }
            - { indexed: insert clinic_mail }
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - { indexed: select clinic_doctor; clinic_slot where id; limit n }
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where id, visits_left" }
            - { indexed: update clinic_slot where id }
      - request: POST /appointments/${{ vars.appointment }}/cancel
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: 3
            status: cancelled
            slot_id: 5
            starts_at: "2099-03-05T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                changed:
                  - visits_left: [ 10, 11 ]
              clinic_appointment:
                changed:
                  - status: [ booked, cancelled ]
              clinic_slot:
                changed:
                  - is_free: [ false, true ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is cancelled
          keys:
            db.clinic_appointment:
              - { id: "${{ vars.appointment }}" }
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: TLT==oGS==pWF..
            db.clinic_appointment: 1Pv==oGS==pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_mail }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where patient_id, year" }
            - { indexed: update clinic_appointment where id }
            - { indexed: update clinic_slot where id }
      - request: POST /slots/${{ vars.slot }}/book
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: 4
            status: booked
            slot_id: 5
            starts_at: "2099-03-05T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                changed:
                  - visits_left: [ 11, 10 ]
              clinic_appointment:
                added:
                  - { status: booked, patient_id: 2, slot_id: "${{ vars.slot }}" }
              clinic_slot:
                changed:
                  - is_free: [ true, false ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is booked
          keys:
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: TLT==oGS==pWF..
            db.clinic_appointment: pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_appointment }
            - { indexed: insert clinic_mail }
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - { indexed: select clinic_doctor; clinic_slot where id; limit n }
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where id, visits_left" }
            - { indexed: update clinic_slot where id }
  - name: a patient lists their appointments
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-03-06T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-03-06T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-03-06T09:00:00+00:00"
                    is_free: true
                    doctor_id: "${{ vars.doctorId }}"
          leftOut: { db.clinic_slot: pWF.. }
          queries:
            - { indexed: insert clinic_slot }
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - { indexed: "select clinic_slot where doctor_id, starts_at; limit n" }
      - request: POST /slots/${{ vars.slot }}/book
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: 5
            status: booked
            slot_id: 6
            starts_at: "2099-03-06T09:00:00Z"
            doctor: Dr Quinn
          effects:
            db:
              clinic_allowance:
                changed:
                  - visits_left: [ 10, 9 ]
              clinic_appointment:
                added:
                  - { status: booked, patient_id: 2, slot_id: "${{ vars.slot }}" }
              clinic_slot:
                changed:
                  - is_free: [ true, false ]
            mail:
              - from: appointments@clinic.example
                to: pat@example.com
                subject: Your appointment is booked
          keys:
            db.clinic_slot:
              - { id: "${{ vars.slot }}" }
          leftOut:
            db.clinic_allowance: TLT==oGS==pWF..
            db.clinic_appointment: pWF..
            db.clinic_slot: -Ox==SqN==pWF..
          queries:
            - { indexed: insert clinic_appointment }
            - { indexed: insert clinic_mail }
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - { indexed: select clinic_doctor; clinic_slot where id; limit n }
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: "update clinic_allowance where id, visits_left" }
            - { indexed: update clinic_slot where id }
      - request: GET /appointments
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            appointments:
              - id: 1
                status: booked
                slot_id: 3
                starts_at: "2099-03-03T09:00:00Z"
                doctor: Dr Quinn
              - id: 2
                status: cancelled
                slot_id: 4
                starts_at: "2099-03-04T09:00:00Z"
                doctor: Dr Quinn
              - id: 3
                status: cancelled
                slot_id: 5
                starts_at: "2099-03-05T09:00:00Z"
                doctor: Dr Quinn
              - id: 4
                status: booked
                slot_id: 5
                starts_at: "2099-03-05T09:00:00Z"
                doctor: Dr Quinn
              - id: 5
                status: booked
                slot_id: 6
                starts_at: "2099-03-06T09:00:00Z"
                doctor: Dr Quinn
            next: null
          effects: {}
          queries:
            - indexed: select clinic_appointment where patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
