version: 1
scenarios:
  - name: album
    steps:
      - { request: POST /albums, headers: { x-csrf: "${{ vars.csrf }}" }, json: { title: Holidays } }
  - name: photo
    steps:
      - request: POST /albums
        headers: { x-csrf: "${{ vars.csrf }}" }
        json: { title: Holidays }
        capture: { album: $.id }
      - request: POST /albums/${{ vars.album }}/photos
        headers: { x-csrf: "${{ vars.csrf }}" }
        json: { title: Sunset }
        capture: { photo: $.id }
      - request: GET /albums/${{ vars.album }}/photos/${{ vars.photo }}
      - request: DELETE /albums/${{ vars.album }}/photos/${{ vars.photo }}
        headers: { x-csrf: "${{ vars.csrf }}" }
  - name: print
    steps:
      - { request: POST /prints, headers: { x-csrf: "${{ vars.csrf }}" }, json: { title: harbour } }
  - name: domain
    steps:
      - { request: POST /domains, headers: { x-csrf: "${{ vars.csrf }}" }, json: { title: "${{ uuid }}.example.com" } }
  - name: password
    steps:
      - request: PUT /password
        headers: { x-csrf: "${{ vars.csrf }}" }
        json: { oldPassword: first-secret, password: second-secret }
  - name: webhook
    steps:
      - request: POST /hooks
        sign: { scheme: hmac, header: x-signature, secret: only-for-tests }
        json: { id: "${{ uuid }}" }
  - name: profile
    steps:
      - { request: PATCH /profile, headers: { x-csrf: "${{ vars.csrf }}" }, json: { city: Oslo, motto: Onward } }
  - name: logout
    steps:
      - { request: POST /logout, headers: { x-csrf: "${{ vars.csrf }}" } }
  - name: clear
    steps:
      - request: POST /albums
        headers: { x-csrf: "${{ vars.csrf }}" }
        json: { title: Holidays }
        capture: { album: $.id }
      - { request: "POST /albums/${{ vars.album }}/photos", headers: { x-csrf: "${{ vars.csrf }}" }, json: { title: Sunset } }
      - { request: "DELETE /albums/${{ vars.album }}/photos", headers: { x-csrf: "${{ vars.csrf }}" } }
