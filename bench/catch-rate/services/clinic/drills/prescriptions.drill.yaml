version: 1
scenarios:
  - name: a doctor prescribes two drugs
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-04-06T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-04-06T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-04-06T09:00:00+00:00"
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
            slot_id: 1
            starts_at: "2099-04-06T09:00:00Z"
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
      - request: POST /appointments/${{ vars.appointment }}/prescriptions
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { drug: Amoxicillin 500 mg, refills: 1 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: 1, drug: Amoxicillin 500 mg, refills_left: 1 }
          effects:
            db:
              clinic_prescription:
                added:
                  - drug: Amoxicillin 500 mg
                    refills_left: 1
                    appointment_id: "${{ vars.appointment }}"
          leftOut: { db.clinic_prescription: pWF.. }
          queries:
            - { indexed: insert clinic_prescription }
            - indexed: select clinic_appointment where id; clinic_slot where doctor_id; limit n
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - indexed: select clinic_prescription where appointment_id, drug; limit n
      - request: POST /appointments/${{ vars.appointment }}/prescriptions
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { drug: Ibuprofen 200 mg, refills: 2 }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: 2, drug: Ibuprofen 200 mg, refills_left: 2 }
          effects:
            db:
              clinic_prescription:
                added:
                  - drug: Ibuprofen 200 mg
                    refills_left: 2
                    appointment_id: "${{ vars.appointment }}"
          leftOut: { db.clinic_prescription: pWF.. }
          queries:
            - { indexed: insert clinic_prescription }
            - indexed: select clinic_appointment where id; clinic_slot where doctor_id; limit n
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - indexed: select clinic_prescription where appointment_id, drug; limit n
      - request: GET /appointments/${{ vars.appointment }}
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: "${{ vars.appointment }}"
            status: booked
            slot_id: 1
            starts_at: "2099-04-06T09:00:00Z"
            doctor: Dr Quinn
            visits_left: 11
            prescriptions:
              - { id: 1, drug: Amoxicillin 500 mg, refills_left: 1 }
              - { id: 2, drug: Ibuprofen 200 mg, refills_left: 2 }
          effects: {}
          queries:
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_prescription where appointment_id }
  - name: a patient orders a refill
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-04-07T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-04-07T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-04-07T09:00:00+00:00"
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
            slot_id: 2
            starts_at: "2099-04-07T09:00:00Z"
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
      - request: POST /appointments/${{ vars.appointment }}/prescriptions
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { drug: Metformin 500 mg, refills: 3 }
        expect: { status: 201 }
        capture: { prescription: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: "${{ any.number }}", drug: Metformin 500 mg, refills_left: 3 }
          effects:
            db:
              clinic_prescription:
                added:
                  - drug: Metformin 500 mg
                    refills_left: 3
                    appointment_id: "${{ vars.appointment }}"
          leftOut: { db.clinic_prescription: pWF.. }
          queries:
            - { indexed: insert clinic_prescription }
            - indexed: select clinic_appointment where id; clinic_slot where doctor_id; limit n
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - indexed: select clinic_prescription where appointment_id, drug; limit n
      - request: POST /prescriptions/${{ vars.prescription }}/refills
        headers: { authorization: "Bearer ${{ vars.patient }}", idempotency-key: "${{ uuid }}" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.uuid }}"
            status: ordered
            pharmacy_order: "${{ any.uuid }}"
          effects:
            db:
              clinic_prescription:
                changed:
                  - refills_left: [ 3, 2 ]
              clinic_refill:
                added:
                  - idempotency_key: "${{ uuid }}"
                    status: ordered
                    pharmacy_order: "${{ any.uuid }}"
                    prescription_id: "${{ vars.prescription }}"
            pharmacy:
              - request: POST /orders
                json: { patient: Pat Patient, drug: Metformin 500 mg }
                idempotency-key: "${{ any.uuid }}"
          keys:
            db.clinic_prescription:
              - { id: "${{ vars.prescription }}" }
          leftOut: { db.clinic_prescription: 9Kh==SZr==pWF.., db.clinic_refill: pWF.. }
          queries:
            - { indexed: insert clinic_refill }
            - indexed: select clinic_appointment where patient_id; clinic_prescription where id; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_refill where id; limit n }
            - indexed: select clinic_refill where idempotency_key, prescription_id; limit 1
            - { indexed: update clinic_prescription where id }
            - { indexed: "update clinic_refill where id, status" }
      - request: GET /appointments/${{ vars.appointment }}
        headers: { authorization: "Bearer ${{ vars.patient }}" }
        expect: { status: 200 }
        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: "${{ vars.appointment }}"
            status: booked
            slot_id: 2
            starts_at: "2099-04-07T09:00:00Z"
            doctor: Dr Quinn
            visits_left: 10
            prescriptions:
              - { id: 3, drug: Metformin 500 mg, refills_left: 2 }
          effects: {}
          queries:
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_prescription where appointment_id }
  - name: a patient uses every refill
    steps:
      - request: POST /slots
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { starts_at: "2099-04-08T09:00:00Z" }
        expect: { status: 201 }
        capture: { slot: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.number }}"
            doctor_id: "${{ vars.doctorId }}"
            starts_at: "2099-04-08T09:00:00Z"
          effects:
            db:
              clinic_slot:
                added:
                  - starts_at: "2099-04-08T09:00:00+00:00"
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
            starts_at: "2099-04-08T09:00:00Z"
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
      - request: POST /appointments/${{ vars.appointment }}/prescriptions
        headers: { authorization: "Bearer ${{ vars.doctor }}" }
        json: { drug: Lisinopril 10 mg, refills: 2 }
        expect: { status: 201 }
        capture: { prescription: $.id }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json: { id: "${{ any.number }}", drug: Lisinopril 10 mg, refills_left: 2 }
          effects:
            db:
              clinic_prescription:
                added:
                  - drug: Lisinopril 10 mg
                    refills_left: 2
                    appointment_id: "${{ vars.appointment }}"
          leftOut: { db.clinic_prescription: pWF.. }
          queries:
            - { indexed: insert clinic_prescription }
            - indexed: select clinic_appointment where id; clinic_slot where doctor_id; limit n
            - { indexed: select clinic_doctor where token_hash; limit 1 }
            - indexed: select clinic_prescription where appointment_id, drug; limit n
      - request: POST /prescriptions/${{ vars.prescription }}/refills
        headers: { authorization: "Bearer ${{ vars.patient }}", idempotency-key: "${{ uuid }}" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.uuid }}"
            status: ordered
            pharmacy_order: "${{ any.uuid }}"
          effects:
            db:
              clinic_prescription:
                changed:
                  - refills_left: [ 2, 1 ]
              clinic_refill:
                added:
                  - idempotency_key: "${{ uuid }}"
                    status: ordered
                    pharmacy_order: "${{ any.uuid }}"
                    prescription_id: "${{ vars.prescription }}"
            pharmacy:
              - request: POST /orders
                json: { patient: Pat Patient, drug: Lisinopril 10 mg }
                idempotency-key: "${{ any.uuid }}"
          keys:
            db.clinic_prescription:
              - { id: "${{ vars.prescription }}" }
          leftOut: { db.clinic_prescription: 9Kh==SZr==pWF.., db.clinic_refill: pWF.. }
          queries:
            - { indexed: insert clinic_refill }
            - indexed: select clinic_appointment where patient_id; clinic_prescription where id; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_refill where id; limit n }
            - indexed: select clinic_refill where idempotency_key, prescription_id; limit 1
            - { indexed: update clinic_prescription where id }
            - { indexed: "update clinic_refill where id, status" }
      - request: POST /prescriptions/${{ vars.prescription }}/refills
        headers: { authorization: "Bearer ${{ vars.patient }}", idempotency-key: "${{ uuid }}" }
        expect: { status: 201 }
        recorded:
          status: 201
          headers: { content-type: application/json }
          json:
            id: "${{ any.uuid }}"
            status: ordered
            pharmacy_order: "${{ any.uuid }}"
          effects:
            db:
              clinic_prescription:
                changed:
                  - refills_left: [ 1, 0 ]
              clinic_refill:
                added:
                  - idempotency_key: "${{ uuid }}"
                    status: ordered
                    pharmacy_order: "${{ any.uuid }}"
                    prescription_id: "${{ vars.prescription }}"
            pharmacy:
              - request: POST /orders
                json: { patient: Pat Patient, drug: Lisinopril 10 mg }
                idempotency-key: "${{ any.uuid }}"
          keys:
            db.clinic_prescription:
              - { id: "${{ vars.prescription }}" }
          leftOut: { db.clinic_prescription: 9Kh==SZr==pWF.., db.clinic_refill: pWF.. }
          queries:
            - { indexed: insert clinic_refill }
            - indexed: select clinic_appointment where patient_id; clinic_prescription where id; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_refill where id; limit n }
            - indexed: select clinic_refill where idempotency_key, prescription_id; limit 1
            - { indexed: update clinic_prescription where id }
            - { indexed: "update clinic_refill where id, status" }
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
            starts_at: "2099-04-08T09:00:00Z"
            doctor: Dr Quinn
            visits_left: 9
            prescriptions:
              - { id: 4, drug: Lisinopril 10 mg, refills_left: 0 }
          effects: {}
          queries:
            - { indexed: "select clinic_allowance where patient_id, year; limit n" }
            - indexed: select clinic_appointment where id, patient_id; clinic_doctor; clinic_slot; limit n
            - { indexed: select clinic_patient where token_hash; limit 1 }
            - { indexed: select clinic_prescription where appointment_id }
