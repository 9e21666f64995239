version: 1
service:
  setup: /usr/bin/python3 manage.py migrate
  start: /usr/bin/python3 -m gunicorn
  env:
    DATABASE_URL: ${{ db.url }}
    PHARMACY_URL: ${{ pharmacy.url }}
    SMTP_HOST: ${{ mail.host }}
    SMTP_PORT: ${{ mail.port }}
  workers:
    mailer: { start: /usr/bin/python3 manage.py send_mail }
  live: /healthz
  ready: /readyz
dependencies:
  db: { type: postgres }
  mail: { type: smtp, critical: false }
  pharmacy:
    type: http
    critical: false
    stub:
      - { request: POST /orders, status: 201, json: { id: "${{ uuid }}" } }
before:
  - request: POST /patients
    json: { name: Sam Stranger, email: sam@example.com }
    capture: { stranger: $.token }
  - request: POST /patients
    json: { name: Pat Patient, email: pat@example.com }
    capture: { patient: $.token }
  - request: POST /internal/doctors
    json: { name: Dr Quinn }
    capture: { doctor: $.token, doctorId: $.id }
traffic:
  - request: POST /slots
    headers: { authorization: "Bearer ${{ vars.doctor }}" }
    json: { starts_at: "2098-01-06T09:00:00Z" }
    capture: { slot: $.id }
  - request: GET /doctors/${{ vars.doctorId }}/slots
  - request: POST /slots/${{ vars.slot }}/book
    headers: { authorization: "Bearer ${{ vars.patient }}" }
    capture: { appointment: $.id }
  - request: POST /appointments/${{ vars.appointment }}/prescriptions
    headers: { authorization: "Bearer ${{ vars.doctor }}" }
    json: { drug: "Drug ${{ uuid }}", refills: 1 }
    capture: { prescription: $.id }
  - request: POST /prescriptions/${{ vars.prescription }}/refills
    headers: { authorization: "Bearer ${{ vars.patient }}", idempotency-key: "${{ uuid }}" }
  - request: POST /appointments/${{ vars.appointment }}/cancel
    headers: { authorization: "Bearer ${{ vars.patient }}" }
stranger:
  headers: { authorization: "Bearer ${{ vars.stranger }}" }
gate: [explore, upgrade]
