version: 1
scenarios:
  - name: edit
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "PUT /posts/${{ vars.post }}", headers: { authorization: ada }, json: { title: Goodbye } }
  - name: hide
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /hidden/${{ vars.post }}", headers: { authorization: ada } }
  - name: pin
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Later } }
      - { request: "POST /pins/${{ vars.post }}", headers: { authorization: ada } }
  - name: delete
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /likes/${{ vars.post }}", headers: { authorization: ada } }
      - { request: "DELETE /posts/${{ vars.post }}", headers: { authorization: ada } }
  - name: unlike
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /likes/${{ vars.post }}", headers: { authorization: ada } }
      - { request: "DELETE /likes/${{ vars.post }}", headers: { authorization: ada } }
  - name: checkout
    steps:
      - { request: "POST /basket", headers: { authorization: ada }, json: { sku: A1 }, capture: { basket: $.basket } }
      - { request: "DELETE /basket/${{ vars.basket }}", headers: { authorization: ada } }
  - name: reset
    steps:
      - { request: "POST /resets", headers: { authorization: ada }, capture: { reset: $.id } }
      - { request: "POST /resets/${{ vars.reset }}", headers: { authorization: ada } }
  - name: unlabel
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /labels/${{ vars.post }}", headers: { authorization: ada }, json: { title: News } }
      - { request: "DELETE /labels/${{ vars.post }}", headers: { authorization: ada } }
  - name: archive
    steps:
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /likes/${{ vars.post }}", headers: { authorization: ada } }
      - { request: "POST /archive/${{ vars.post }}", headers: { authorization: ada } }
  - name: cookie
    steps:
      - { request: "POST /login", headers: { authorization: ada } }
      - { request: "POST /posts", headers: { authorization: ada }, json: { title: Hello }, capture: { post: $.id } }
      - { request: "POST /likes/${{ vars.post }}", headers: { authorization: ada } }
      - { request: "DELETE /likes/${{ vars.post }}", headers: { authorization: ada } }
