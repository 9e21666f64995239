/** What an import says, and refuses. `curl-difference.test.ts` holds what it sends against the real curl. */
import { expect, it } from "vitest";
import { draftDrill } from "../../src/author/draft/draft.js";
import { importCurl } from "../../src/author/import/curl/index.js";
import { mentionsCurl, readScript } from "../../src/author/import/shell/index.js";
import { refusal } from "../project/support.js";

const read = (file) => Buffer.from(`in\n${file}`);
const imported = async (script, origin?) => importCurl(readScript(script, "c.sh"), { file: "c.sh", read, origin });
const form = (...fields) => ({ kind: "form", fields });

async function draft(script, origin?) {
  const { visits, notes } = await imported(script, origin);
  const settings = { declared: {}, provided: [], isCommitted: () => false, env: {}, variables: [], folder: "files" };
  const result = draftDrill(visits, settings);
  const { steps } = result.drill.scenarios[0];
  return { ...result, steps, requests: steps.map(({ request }) => request), notes: [...notes, ...result.notes] };
}

it.each([
  ["curl localhost:3000", { method: "GET", path: "/" }],
  ["$ curl -sSL 'http://a/b c?q=é#top' | jq .", { path: "/b%20c?q=%C3%A9", follow: true }],
  ["curl -XDELETE $API/orders/1 > out.txt", { method: "DELETE", path: "/orders/1" }],
  ["curl -I --url a/b", { method: "HEAD", path: "/b" }],
  ["/usr/bin/curl --request=PUT 'a/b?f[name]=x'", { method: "PUT", path: "/b?f[name]=x" }],
  [
    "curl -G a/b?x=1 -d y=2 --data-urlencode 'z=a&b'",
    { method: "GET", path: "/b?x=1&y=2&z=a%26b", payload: undefined },
  ],
  ["curl a -d x=1 -d 'y=a+b'", { method: "POST", payload: form(["x", "1"], ["y", "a b"]) }],
  ["curl a -d @f", { payload: { kind: "text", text: "inf" } }],
  ["curl a --data-binary @f", { payload: { text: "in\nf" } }],
  ["curl a --data-raw @f", { payload: { text: "@f" } }],
  ["curl a -T f", { method: "PUT", payload: { text: "in\nf" } }],
  ['curl a \\\r\n  --data-raw $\'{"a":"it\\\'s; #1"}\'', { payload: { kind: "json", json: { a: "it's; #1" } } }],
  [`curl a --json '{"id":9007199254740993}'`, { payload: { json: { id: { digits: "9007199254740993" } } } }],
  [`curl a --json '{"a":1,"a":2}'`, { payload: { kind: "text", text: '{"a":1,"a":2}' } }],
  [
    "curl a -F 'note=x;y' -F 'pic=@dir/p.png;type=image/png'",
    {
      payload: {
        fields: [
          ["note", "x"],
          ["pic", { filename: "p.png", type: "image/png" }],
        ],
      },
    },
  ],
  [
    "curl a -u me:pw -b a=1 -H 'X-A:  b: c' -H 'Accept:'",
    {
      headers: [
        ["x-a", "b: c"],
        ["authorization", "Basic bWU6cHc="],
        ["cookie", "a=1"],
      ],
    },
  ],
  ['curl ^"a/b^" ^\n -v', { path: "/b" }],
  ['A=1; curl "a/$A""b"', { path: "/1b" }],
])("reads %j", async (command, call) => {
  expect(mentionsCurl(command)).toBe(true);
  expect((await imported(command)).visits[0].calls).toMatchObject([call]);
});

it("finds each command of a script", () => {
  expect(readScript("#!/bin/sh\n# it's a list\ncurl a ;\ncurl b \\\n -v && curl c", "c.sh").commands).toMatchObject([
    { line: 3, words: ["a"] },
    { line: 4, words: ["b", "-v"] },
    { line: 5, words: ["c"] },
  ]);
});

it("takes one origin from a browser's requests, and says what it left", async () => {
  const all = `curl 'http://127.0.0.1:3000/notes' ;
curl 'http://127.0.0.1:3000/app.js' -H 'sec-fetch-dest: script' ;
curl 'data:image/png;base64,AAAA' -H 'Referer;' ;
curl 'https://tracker.example/collect?v=2' -X 'POST' ;
curl 'http://localhost:3000/logo.png'`;
  expect(await draft(all)).toMatchObject({
    requests: ["GET /notes", "GET /logo.png"],
    notes: [
      expect.stringContaining("Left out 2 requests for scripts"),
      "Left out 1 request to https://tracker.example. Use --origin to take those.",
    ],
  });
  expect((await draft(all, "tracker.example")).requests).toEqual(["POST /collect?v=2"]);
});

it.each([
  ["curl a/$(date +%s)", 1, "c.sh:2: Left out this command: it sends what comes of date."],
  ["./make-body | curl a -d @-", 1, "it sends what comes of ./make-body."],
  ["curl a -d @-", 1, "it reads standard input"],
  ["curl a -d @$FILE", 1, "it reads the file $FILE."],
  ['curl a -X "$METHOD"', 1, "$METHOD where a drill takes no variable"],
  ['curl a -H "$AUTH"', 1, "$AUTH where a drill takes no variable"],
  ['curl a -d "$NAME=1"', 1, "$NAME where a drill takes no variable"],
  ["curl a --data-binary $'\\xff'", 1, "bytes that are not text"],
  ["ls | xargs curl", 1, "c.sh:2: Left out a curl command that xargs runs."],
  ["bash -c 'curl a'", 1, "Left out a curl command that bash runs."],
  ["f() { curl a; }", 1, "Left out the function f"],
  ["psql -f seed.sql; sleep 1; echo done", 1, "Left out what is not curl: psql, sleep."],
  ['if [ -n "$X" ]; then curl a/1; else curl a/2; fi', 3, "every branch was taken"],
  ["test -f x || curl a/1", 2, "every branch was taken"],
  ["until curl a/1; do :; done", 2, "it was taken once"],
  ["for f in *.json; do curl a/$f; done", 2, "it was taken once"],
  ["curl a/b?x=1&y=2", 2, "The & ends the command"],
  ["curl a -b cookies.txt", 2, "Left out the cookies in cookies.txt"],
  ["curl a -c jar; curl a -b jar\ncurl a", 4, "c.sh:3: curl sends no cookies here"],
  ["curl a -T f -H 'Accept:'", 2, "curl sends no accept or content-type header here"],
  ["curl a -F a=1 -F b=2 -F a=3", 2, "its fields in another order"],
  [`curl a --json '{"password":"fake-pw-1","n":1.0}'`, 2, "its numbers spelled"],
  ["NOW=$(date); curl a/$NOW", 2, "The script gets NOW from date"],
  ['curl a -u "ann:$PW"', 2, "The script gets BASIC_AUTH from base64 of user:password"],
  ["T=$(curl b/login | jq -r .token); curl a/$T", 2, "The script gets T from curl"],
  ["exit; curl a/1", 1, "c.sh:2: Left out what the script never reaches."],
  ['[ -n "$X" ] && curl a/1', 2, "every branch was taken"],
  ["for i in 1 2; do curl a/$i && break; done", 3, "Whether this loop is cut short"],
  ["i=1; ((i++)); curl a/$i", 2, "The script gets i from arithmetic"],
  ["X=a; printf -v X b; curl a/$X", 2, "The script gets X from printf"],
  ["echo a > f; sed -i s/a/b/ f; curl a -d @f", 1, "it sends what comes of sed"],
  ["trap 'curl -X DELETE a' EXIT", 1, "Left out a curl command that trap runs."],
  ["curl a -d n={1,2}", 2, "The braces were taken as text"],
  ["curl a -H 'Upgrade: websocket' -H 'Proxy-Id: 1'", 2, "proxy-id, upgrade"],
  ['curl a -H "Authorization: Bearer $(gcloud auth print-access-token)"', 2, "The script gets TOKEN from gcloud"],
  ["curl a/signup -d password=fake-pw-1", 2, "replaced by a made-up one"],
  [`curl a --json '{"password":1234}'`, 2, "The password is a number"],
  [
    String.raw`curl a -H 'content-type: multipart/form-data; boundary=X' --data-raw $'--X\r\nContent-Disposition: form-data; name="a"\r\nContent-ID: <1>\r\n\r\n1\r\n--X--\r\n'`,
    2,
    "no headers on its parts",
  ],
])("says what it makes of %j", async (line, count, note) => {
  const { requests, notes } = await draft(`curl a/first\n${line}`);
  expect(notes).toContainEqual(expect.stringContaining(note));
  expect(requests).toHaveLength(count);
});

it.each(["jq .id | tr -d '\"'", "jq -r '.id // empty'"])("captures what %s picks", async (pick) => {
  expect((await draft(`curl a/$(curl a/1 | ${pick})`)).requests).toEqual(["GET /1", "GET /${{ vars.id }}"]);
});

it("keeps a credential a variable where its default is empty", async () => {
  const { steps } = await draft('curl a ${SHOP_OPTIONS:-} -H "Authorization: Bearer ${SHOP_TOKEN:-}"');
  expect(steps).toEqual([{ request: "GET /", headers: { authorization: "Bearer ${{ env.SHOP_TOKEN }}" } }]);
});

it.each([
  [
    "curl a/b?x=1&y[k]=2&z=$Z \\\n  -H 'X-A: 1'",
    ["GET /b?x=1&y[k]=2&z=${{ env.Z }}"],
    "c.sh:1: The & ends the command",
  ],
  ["curl a/users/<id>/posts/<post-id>", ["GET /users/<id>/posts/<post-id>"], "c.sh:1: A word in angle brackets"],
  ["$ curl a/1\n<a>it's</a>\n<b>1</b>\n$ curl a/2", ["GET /1", "GET /2"], "c.sh:2: Left out a line that a shell could"],
  ["curl 'a/orders/$ID'", ["GET /orders/$ID"], "$ID is sent as that text"],
])("reads %j as it was meant, and says so", async (script, requests, note) => {
  expect(await draft(script)).toMatchObject({ requests, notes: [expect.stringContaining(note)] });
});

it("takes a quoted & or <id>, and a job in the background, as a shell does", async () => {
  const script = `X="$(curl "a/1?x=1&y=<id>")"; curl a/2?x=1 & curl a/3`;
  expect(await draft(script)).toMatchObject({ requests: ["GET /1?x=1&y=<id>", "GET /2?x=1", "GET /3"], notes: [] });
});

it("goes on past a guard, and captures from an answer that was saved to a file", async () => {
  const script = '[ -n "$X" ] || exit 1\ncurl -so r.json a/1\ncurl a/$(jq -r .id r.json)';
  expect(await draft(script)).toMatchObject({ requests: ["GET /1", "GET /${{ vars.id }}"], notes: [] });
});

it.each([
  'API_KEY=fakeKey12345x; curl "a/hooks/$API_KEY?key=$API_KEY"',
  '@echo off\nset TOKEN=fakeKey12345x\ncurl "a/hooks/%TOKEN%"',
  "curl a -H 'X-Auth-Key: fakeKey12345x'",
  "curl a -d 'user[password]=fakeKey12345x&flag'",
  "curl a -e 'http://b/?page=2&token=fakeKey12345x'",
  `curl a --json '{"database":"postgres://me:fakeKey12345x@db/shop"}'`,
  String.raw`curl a --json '{"query":"mutation { signIn(password: \"fakeKey12345x\") }"}'`,
])("hides the credential in %j", async (script) => {
  const { drill, needed } = await draft(script);
  expect(JSON.stringify(drill)).not.toContain("fakeKey");
  expect([...needed.values()]).toEqual(["fakeKey12345x"]);
});

it("leaves alone what only looks like a credential, or equals one by chance", async () => {
  const body = '{"label":"Your password:","n":1.0}';
  const { steps } = await draft(`AUTH=/api/v1/auth; curl a$AUTH -d '${body}'
curl a/days/2031-05-06 -d session=2031-05-06`);
  expect(steps).toMatchObject([{ request: "POST /api/v1/auth", body }, { request: "POST /days/2031-05-06" }]);
});

it.each([
  [`X=a; ${"X=$X$X;".repeat(40)}`, "grows past 64 MiB"],
  ["for a in {1..999}; do for b in {1..999}; do [[ a ]]; done; done", "too many commands"],
])("stops a script that would fill the memory or the day (%#)", (script, message) => {
  expect(() => readScript(script, "c.sh")).toThrow(message);
});

it.each(["curl a \\ \n  -d x=1", 'curl ^"a^" ^ \n  -d x=1', "curl a\n  --data x=1"])(
  "refuses the broken line of %j",
  (script) => {
    expect(refusal(() => readScript(script, "c.sh"))).toMatch(/^c\.sh:2: This line starts with an option/);
  },
);

it("reads a quoted $NAME as a variable only in a credential", async () => {
  const { steps } = await draft(`curl 'a/$ID?c=$USD' -H 'Authorization: Bearer $KEY' -H "X-Id: $ID"`);
  expect(steps).toEqual([
    { request: "GET /$ID?c=$USD", headers: { authorization: "Bearer ${{ env.KEY }}", "x-id": "${{ env.ID }}" } },
  ]);
});

it.each([
  ["curl -s", "0 addresses"],
  ["curl a -d x y", "2 addresses"],
  ["curl a -H", "needs a value"],
  ["curl a -H nocolon", "Name: value"],
  ["curl a -F nothing", "name=value"],
  ["curl a -F 'a=1;headers=X: y'", "headers of its own"],
  ["curl a -F a=1 -d b=2", "which curl refuses"],
  ["curl a --ntlm", "--ntlm cannot be imported"],
  ["curl 'a/[1-99999999999]'", "more than 1000 requests"],
  ["curl 'a", "never closed"],
  ["curl a -d @- <<EOF\n{}", "here-document is never closed"],
  ["f() { f; }; f", "calls itself"],
  ["curl.exe a `\n -v", "written for PowerShell"],
  ["Invoke-WebRequest -Uri a", "written for PowerShell"],
])("refuses %j, at its line", async (command, message) => {
  const error = await imported(`curl a\n${command}`).catch((thrown) => thrown);
  const said = refusal(() => {
    throw error;
  });
  expect(said).toMatch(/^c\.sh:2: /);
  expect(said).toContain(message);
});
