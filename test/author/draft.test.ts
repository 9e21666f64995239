import { describe, expect, it } from "vitest";
import { draftDrill } from "../../src/author/draft/draft.js";
import { isIncidental } from "../../src/author/draft/select.js";

const UUID = "0b9f1c2e-7a44-4c1b-9d3e-5f6a7b8c9d0e";

function call(line, { json, payload, headers = {}, status = 200, got, gotHeaders = {} } = {}) {
  const [method, path] = line.split(" ");
  const body = typeof got === "string" ? { text: got } : { json: got };
  return {
    method,
    path,
    headers: Object.entries(headers),
    payload: json === undefined ? payload : { kind: "json", json },
    response: { status, headers: Object.entries(gotHeaders), body },
  };
}

function draft(calls, settings = {}) {
  const defaults = { declared: {}, provided: [], isCommitted: () => false, env: {}, variables: [], folder: "files" };
  const result = draftDrill([{ name: "visit", calls }], { ...defaults, ...settings });
  return { ...result, steps: result.drill.scenarios[0].steps };
}

describe("ids", () => {
  it("are captured where they were made, and only if they are used", () => {
    const { steps } = draft([
      call("POST /orders", { json: { sku: "A1" }, status: 201, got: { id: UUID, other: "a1b2c3d4e5" } }),
      call(`GET /orders/${UUID}?like=${UUID}`, { got: { id: UUID } }),
      call("POST /notes", { json: { text: `about ${UUID}.` } }),
    ]);
    expect(steps).toEqual([
      { request: "POST /orders", json: { sku: "A1" }, expect: { status: 201 }, capture: { orderId: "$.id" } },
      { request: "GET /orders/${{ vars.orderId }}?like=${{ vars.orderId }}", expect: { status: 200 } },
      { request: "POST /notes", json: { text: "about ${{ vars.orderId }}." }, expect: { status: 200 } },
    ]);
  });

  it("that are small numbers are tied only to the same kind of thing", () => {
    const { steps } = draft([
      call("POST /users", { got: { id: 1 } }),
      call("POST /api/v1/categories", { got: { data: { id: 1 } } }),
      call("POST /products/1", { json: { user_id: 1, categoryId: 1, quantity: 1, user_count: 1, userId: "1" } }),
      call("GET /categories/1?page=1"),
    ]);
    expect(steps[2].request).toBe("POST /products/1");
    expect(steps[2].json).toEqual({
      user_id: "${{ vars.userId }}",
      categoryId: "${{ vars.categoryId }}",
      quantity: 1,
      user_count: 1,
      userId: "1",
    });
    expect(steps[3].request).toBe("GET /categories/${{ vars.categoryId }}?page=1");
  });

  it("that the client made up stay as they are", () => {
    const { steps } = draft([
      call("POST /orders", { json: { id: UUID }, got: { id: UUID } }),
      call(`GET /orders/${UUID}`),
    ]);
    expect(steps[1].request).toBe(`GET /orders/${UUID}`);
  });

  it("are found in Location and ETag, under names that `before` has not taken", () => {
    const { steps } = draft(
      [
        call("POST /orders", { status: 303, gotHeaders: { location: `/orders/${UUID}`, etag: '"1"' } }),
        call(`PUT /orders/${UUID}/note`, { headers: { "if-match": '"1"' } }),
      ],
      { variables: ["etag"] },
    );
    expect(steps[0].capture).toEqual({ location: "header:location", etag2: "header:etag" });
    expect(steps[1]).toMatchObject({
      request: "PUT ${{ vars.location }}/note",
      headers: { "if-match": "${{ vars.etag2 }}" },
    });
  });

  it("that only a page's text gave are pointed out", () => {
    const { notes } = draft([call("GET /", { got: `<a href="/o/${UUID}">` }), call(`GET /o/${UUID}`)]);
    expect(notes).toEqual([expect.stringContaining("from the text of GET /,")]);
  });
});

describe("credentials", () => {
  it("that the service issued are captured, and its cookies are left to the replay", () => {
    const { steps, needed } = draft([
      call("POST /login", {
        got: { access_token: "ey1.J/h+b=" },
        gotHeaders: { "set-cookie": "csrf=c5rf7ok3n; Path=/" },
      }),
      call("POST /orders", {
        headers: {
          authorization: "Bearer ey1.J/h+b=",
          "x-csrf": "c5rf7ok3n",
          cookie: "csrf=c5rf7ok3n; _ga=1; theme=dark",
        },
      }),
    ]);
    expect(steps[0].capture).toEqual({ accessToken: "$.access_token", csrf: "cookie:csrf" });
    expect(steps[1].headers).toEqual({
      authorization: "Bearer ${{ vars.accessToken }}",
      "x-csrf": "${{ vars.csrf }}",
      cookie: "csrf=${{ vars.csrf }}; theme=dark",
    });
    expect(needed.size).toBe(0);
  });

  it("from elsewhere become variables, wherever they stand", () => {
    const { steps, needed } = draft(
      [
        call("POST /echo", { payload: { kind: "text", text: "key=fake%2Fkey%2B1 and declared-1" } }),
        call("POST /login?api_key=fake%2Fkey%2B1", {
          json: { name: "ada", password: "fake" },
          headers: { authorization: "Basic ZmFrZTpmYWtl", cookie: "connect.sid=fake-sid", "x-api-key": "dev-key" },
        }),
      ],
      { declared: { OURS: "declared-1" }, provided: ["KEY"], env: { PASSWORD: "another", KEY: "dev-key" } },
    );
    expect(steps[0].body).toBe("key=${{ env.API_KEY }} and ${{ env.OURS }}");
    expect(steps[1]).toMatchObject({
      request: "POST /login?api_key=${{ env.API_KEY }}",
      json: { name: "ada", password: "${{ env.PASSWORD_2 }}" },
      headers: {
        authorization: "Basic ${{ env.BASIC_AUTH }}",
        cookie: "connect.sid=${{ env.CONNECT_SID }}",
        "x-api-key": "${{ env.KEY }}",
      },
    });
    expect([...needed.keys()]).toEqual(["API_KEY", "BASIC_AUTH", "CONNECT_SID", "PASSWORD_2"]);
    expect(needed.get("API_KEY")).toBe("fake/key+1");
  });

  it.each(["password", "admin123", "20240101", "test-user"])("such as %s leave other text that equals them", (word) => {
    const json = { user: word, password: word, confirm: word, how: `one_time_${word}` };
    const { steps, notes } = draft([call(`POST /${word}-reset?by=${word}`, { json })]);
    expect(steps[0].request).toBe(`POST /${word}-reset?by=${word}`);
    expect(steps[0].json).toEqual({ ...json, password: "${{ env.PASSWORD }}", confirm: "${{ env.PASSWORD }}" });
    expect(notes).toEqual([expect.stringContaining("PASSWORD is also ordinary text")]);
  });

  it("that are declared and a bare word are replaced only as a whole value", () => {
    const json = { key: "postgres", url: "postgres://db" };
    const { steps } = draft([call("POST /postgres", { json })], { declared: { OURS: "postgres" } });
    expect(steps[0]).toMatchObject({ request: "POST /postgres", json: { ...json, key: "${{ env.OURS }}" } });
  });

  it("are found by name in text, and whole where one starts with another", () => {
    const text = '{"token":"fake-77-a","secret":"fake-77-a-b","token":"x"} fake-77-a-b';
    expect(draft([call("POST /x", { payload: { kind: "text", text } })]).steps[0].body).toBe(
      '{"token":"${{ env.TOKEN }}","secret":"${{ env.SECRET }}","token":"${{ env.TOKEN_2 }}"} ${{ env.SECRET }}',
    );
  });

  it("that stood encoded are pointed out", () => {
    const { steps, notes } = draft([call("POST /x", { json: { token: "fake-key-77", blob: btoa("fake-key-77") } })]);
    expect(steps[0].json.blob).toBe("${{ env.TOKEN }}");
    expect(notes).toEqual([expect.stringContaining("TOKEN stood encoded")]);
  });

  it("chosen at a sign-up are replaced by made-up ones", () => {
    const json = { password: "fake-pw-1" };
    const { steps, needed } = draft([call("POST /signup", { json }), call("POST /login", { json })]);
    expect(steps[0].json).toEqual(steps[1].json);
    expect(steps[0].json).not.toEqual(json);
    expect(needed.size).toBe(0);
  });

  it("in an upload are blanked, and no other byte changes", () => {
    const around = (text) => Buffer.concat([Buffer.from([0, 255]), Buffer.from(text)]);
    const payload = { kind: "bytes", bytes: around("déclaré-1") };
    const { files, notes } = draft([call("PUT /x", { payload })], { declared: { OURS: "déclaré-1" } });
    expect([...files.values()]).toEqual([around("[redacted]")]);
    expect(notes).toEqual([expect.stringContaining("held a secret")]);
  });
});

it("keeps the headers that matter, and users' text as text", () => {
  const headers = {
    ...{ host: "a:1", origin: "http://a:1", "user-agent": "x", "sec-fetch-mode": "cors", accept: "text/html,*/*" },
    ...{ "content-type": "application/merge-patch+json", "x-tenant": "7" },
  };
  const [step] = draft([call("PATCH /x", { headers, json: { a: "${{ env.HOME }}" } })]).steps;
  expect(step.json).toEqual({ a: "$${{ env.HOME }}" });
  expect(step.headers).toEqual({
    accept: "text/html",
    "content-type": "application/merge-patch+json",
    "x-tenant": "7",
  });
});

it("reads $NAME as a variable only in a call that was written by hand", () => {
  const sent = call("POST /a/$ID", { headers: { "x-shop": "${SHOP}" }, json: { ticker: "$ACME", password: "$PW" } });
  expect(draft([{ ...sent, hasVariables: true }]).steps[0]).toMatchObject({
    request: "POST /a/${{ env.ID }}",
    headers: { "x-shop": "${{ env.SHOP }}" },
    json: { ticker: "$ACME", password: "${{ env.PW }}" },
  });
  expect([...draft([sent]).needed]).toEqual([["PASSWORD", "$PW"]]);
});

it("keeps an upload inside its folder, whatever it was called", () => {
  const upload = { filename: "../../a.drill.yaml", bytes: Buffer.from("x") };
  const payload = {
    kind: "multipart",
    fields: [
      ["a", upload],
      ["b", upload],
    ],
  };
  expect([...draft([call("POST /x", { payload })]).files.keys()]).toEqual([
    "files/__.._a_.yaml",
    "files/__.._a_-2.yaml",
  ]);
});

it("turns polling into one step that waits", () => {
  const { steps } = draft([
    call("GET /job", { status: 202 }),
    call("GET /job"),
    call("GET /job"),
    call("POST /a"),
    call("POST /a"),
  ]);
  expect(steps.map((step) => step.expect)).toEqual([
    { status: 200, eventually: "10s" },
    { status: 200 },
    { status: 200 },
  ]);
});

it.each([
  ["GET /app.js?v=2", {}, true],
  ["GET /avatar/7", { "sec-fetch-dest": "image" }, true],
  ["OPTIONS /orders", { "access-control-request-method": "PUT" }, true],
  ["GET /orders.json", { "sec-fetch-dest": "empty" }, false],
  ["PUT /files/a.png", {}, false],
])("tells whether %s is the browser's own doing", (line, headers, incidental) => {
  expect(isIncidental(call(line, { headers }))).toBe(incidental);
});
