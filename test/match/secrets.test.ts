import { describe, expect, it } from "vitest";
import { Redactor } from "../../src/core/redactor.js";
import { checkAbsent } from "../../src/match/absent.js";
import { isSecretColumn, isSecretName } from "../../src/match/secret-names.js";
import { findSecrets } from "../../src/match/secrets/exposure.js";

const BCRYPT = "$2b$10$N9qo8uLOickgx2ZMRZoMyeIjZAgcfl7p92ldGxad68LJZdL17lhWy";
const RANDOM = "q7Zr2LmX9vT4bW8nK3sD";
const STORED = [RANDOM, "admin", "changeme", "12345678"].map((value) => ({ column: "users.api_key", value }));

function search(body: object, { recorded = { id: 1 }, pins = {}, request = {}, additions = [] } = {}) {
  const sent = { method: "GET", path: "/", headers: [], ...request };
  const input = { pins: { recorded: { status: 200, json: recorded }, ...pins }, request: sent, additions };
  return findSecrets({ id: 1, ...body }, { ...input, stored: { db: STORED } }, String);
}

const places = (...given: Parameters<typeof search>) => search(...given).secrets.map(({ where }) => where);

describe("a name", () => {
  it.each(
    `password passwordHash hashed_password encrypted_password password_digest PasswordSalt pwd pw_hash api_key apiKey
    client_secret refresh_token reset_password_token otp_secret secret_access_key private_key_pem recovery_codes`.split(
      /\s+/,
    ),
  )("%s is a secret's", (name) => expect(isSecretName(name)).toBe(true));

  it.each(
    `has_password password_changed_at token_type token_count next_page_token nextToken csrf_token authenticity_token
    public_key idempotency_key key hash content_hash secret_name api_key_id token_last4 secretary basalt`.split(/\s+/),
  )("%s is not", (name) => expect(isSecretName(name)).toBe(false));

  it("of a column may take its meaning from its table", () => {
    expect(isSecretColumn("api_keys", "key")).toBe(true);
    expect(isSecretColumn("settings", "key")).toBe(false);
    expect(isSecretColumn("csrf_tokens", "token")).toBe(false);
  });
});

describe("a new field", () => {
  it.each([
    [{ password: "hunter2" }, "$.password"],
    [{ password: 482913 }, "$.password"],
    [{ passphrase: "correct horse battery" }, "$.passphrase"],
    [{ owner: { logins: [{ refreshToken: "a1b2c3d4e5" }] } }, "$.owner.logins[*].refreshToken"],
    [{ password: { hash: "5f4dcc3b5aa765d6" } }, "$.password.hash"],
    [{ backup_codes: ["a1b2-c3d4", "e5f6-a7b8"] }, "$.backup_codes[*]"],
    [{ password_hash: Buffer.from([1, 200, 3, 4]).toJSON() }, "$.password_hash"],
    [{ raw: JSON.stringify({ user: { password: "hunter2" } }) }, "$.raw"],
    [{ link: `https://example.com/reset?t=${RANDOM}` }, "$.link"],
    [{ sessions: { [RANDOM]: true } }, "$.sessions"],
  ])("%j is a secret", (body, where) => expect(places(body)).toEqual([where]));

  it.each([
    `user ada ${BCRYPT}`,
    "$argon2id$v=19$m=65536,t=3,p=4$c29tZXNhbHQ$RdescudvJCsgt3ub+b+dWRWJTmaaJObG",
    "scrypt:32768:8:1$Zk3JqLmn0PqRsTuV$0a1b2c3d4e5f60718293a4b5c6d7e8f9",
    "pbkdf2_sha256$600000$Zk3JqLmn0PqR$c29tZXNhbHRzb21lc2FsdHNvbWVzYWx0c29tZXNhbHQ=",
    "pbkdf2:sha256:600000$Zk3JqLmn0PqR$0a1b2c3d4e5f60718293a4b5c6d7e8f9",
    `$6$saltsalt$${"aB3.".repeat(21)}`,
    `-----BEGIN EC PRIVATE KEY-----\n${"MHcCAQEE".repeat(8)}\n-----END EC PRIVATE KEY-----`,
  ])("under any name is one by its format: %s", (note) => {
    expect(search({ note }).secrets).toMatchObject([{ where: "$.note", sign: { kind: "format" } }]);
  });

  it.each([
    { has_password: true, password: false, password_changed_at: "2024-01-02T03:04:05Z", password_length: 12 },
    { token_type: "Bearer", token_count: 1234, tokens: 150000, token: "USDC", max_tokens: 4096 },
    { tokens: ["internationally", "speaking"], salt: "2 g" },
    { next_page_token: "CiAKGjBpNDd2Nmp2", csrf_token: "a8F3kd92Lm0sPq7x", pagination: { token: "CiAKGjBpNDd2" } },
    { password: null, secret: "", password_hash: "***", api_key: "sk_live_…4242", pwd: "[FILTERED]" },
    { role: "admin", hint: "changeme", order: "12345678" },
    { errors: { password: ["too_short"] }, password: "must not be blank", labels: { password: "Passwort" } },
    { reset_password: "/account/password", forgot_password: "https://example.com/forgot", pwd: "/home/ada" },
    { password: { min_length: 8, algorithm: "argon2id" }, secret: "configured" },
    { sha256: "0a1b2c3d".repeat(8), public_key: `-----BEGIN PUBLIC KEY-----\n${"MFkwEwYH".repeat(8)}` },
  ])("%j is not", (body) => expect(places(body)).toEqual([]));

  it.each([
    { path: `/keys?key=${RANDOM}` },
    { headers: [["authorization", `Bearer ${RANDOM}`]] },
    { body: Buffer.from(JSON.stringify({ key: RANDOM })) },
  ])("is not if the request sent it: %#", (request) => {
    expect(places({ token: RANDOM }, { request })).toEqual([]);
  });

  it("is not if a pinned field has that value already", () => {
    const recorded = { id: 1, token: "${{ any.string }}" };
    expect(places({ token: RANDOM, link: `/share/${RANDOM}` }, { recorded })).toEqual([]);
  });

  it("is meant where the step names it, and not where it names what is round it", () => {
    const body = { user: { token: RANDOM } };
    const withPins = (pins: object) => places(body, { pins });
    expect(withPins({ expect: { json: { user: { token: "${{ any.string }}" } } } })).toEqual([]);
    expect(withPins({ capture: { token: "$.user.token" } })).toEqual([]);
    expect(withPins({ expect: { json: { user: "${{ any.value }}" } } })).toEqual(["$.user.token"]);
    expect(withPins({ capture: { user: "$.user" }, ignore: ["$.user"] })).toEqual(["$.user.token"]);
  });

  it.each([null, "***"])("is found where the recording has %s", (password) => {
    expect(places({ password: BCRYPT }, { recorded: { id: 1, password } })).toEqual(["$.password"]);
  });

  it("is found in one item, though another had it", () => {
    const recorded = { id: 1, users: [{ token: "a1b2c3d4e5" }, {}] };
    const body = { users: [{ token: "a1b2c3d4e5" }, { token: "f6a7b8c9d0" }] };
    expect(search(body, { recorded, additions: ["$.users[1].token"] })).toMatchObject({
      additions: ["$.users[1].token"],
      concealed: { values: ["f6a7b8c9d0"] },
    });
  });
});

describe("a concealed value", () => {
  function shown(body: object, text = JSON.stringify(body)) {
    const redactor = new Redactor();
    redactor.conceal(search(body).concealed);
    expect(redactor.find(text)).toEqual([]);
    return redactor.text(redactor.text(text));
  }

  it("is hidden in a log line, within a string, however it is escaped, and when it has changed", () => {
    expect(shown({ a: BCRYPT }, `row ${BCRYPT}!`)).toBe("row [redacted]!");
    expect(shown({ raw: '{"password":"abcd"}', b: 1 })).toBe('{"raw":"[redacted]","b":1}');
    expect(shown({ password: "a=b=" }, '{"password": "a\\u003db\\"", "b": 1}')).toBe(
      '{"password": "[redacted]", "b": 1}',
    );
    expect(shown({ token: RANDOM }, '{"token":"another"}')).toBe('{"token":"[redacted]"}');
  });

  it("leaves the same word alone elsewhere", () => {
    expect(shown({ password: "verify" }, 'verify {"verify":"verify"}')).toBe('verify {"verify":"[redacted]"}');
  });
});

describe("absent", () => {
  const json = { users: [{ hash: "abc", gone: null }], raw: '{"pin":"1234"}' };
  const check = (entry: string, body: object = { json }) =>
    checkAbsent([entry], { headers: [["x-debug", "on"]], body }).differences;

  it.each([
    ["$.users[*].hash", "$.users[0].hash"],
    ["hash", "$.users[0].hash"],
    ["gone", "$.users[0].gone"],
    ["pin", "$.pin within the text of $.raw"],
    ["header:x-debug", "header x-debug"],
  ])("%s finds %s, and does not say what is there", (entry, where) => {
    expect(check(entry)).toEqual([{ where, wanted: "(absent)", got: "(present)" }]);
  });

  it.each(["$.hash", "has", "header:server"])("%s holds", (entry) => expect(check(entry)).toEqual([]));

  it("does not hold of a body that it cannot search", () => {
    expect(check("hash", { text: "<p>" })).toMatchObject([{ hint: expect.stringContaining("not JSON") }]);
    expect(check("header:server", { text: "<p>" })).toEqual([]);
    const deep = JSON.parse(`${"[".repeat(90)}{"hash":1}${"]".repeat(90)}`);
    expect(check("$..hash", { json: deep })).toHaveLength(1);
  });
});
