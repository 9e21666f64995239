import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { HOST, sendBothWays, type Trial } from "./echo.js";

const H = `http://${HOST}`;

/** As `String.raw`, but that `\${` and a backslash before a backtick only keep JavaScript from reading them. */
const sh = (strings: TemplateStringsArray, ...values: string[]) =>
  String.raw(strings, ...values).replace(/\\(\$\{|`)/g, "$1");

const FILES = {
  "order.json": '{\n  "sku": "A1"\n}\n',
  "note.txt": "two\r\nlines é\n",
  "pic.png": Buffer.from([0x89, 0x50, 0, 0xff, 13, 10]),
  "page.html": "<p>hi</p>",
  "latin.dat": Buffer.from("caf\xe9\n", "latin1"),
  "headers.txt": "X-One: 1\r\nX-Two: 2\r\n",
};

const SCRIPTS: Record<string, [requests: number, source: string, env?: Trial["env"]]> = {
  "methods and options": [
    12,
    sh`curl ${HOST}
curl ${HOST}
curl -sSL -XDELETE ${H}/orders/1 > out.txt 2>&1
curl -I --url ${H}/head
curl -X POST ${H}/empty
curl -d '' ${H}/empty-form
curl -X GET -d a=1 ${H}/get-with-body
curl -X PUT -X PATCH -r 0-9 -m 5 ${H}/last-wins -- 
curl ${H}/one ${H}/two
curl -d a=1 ${H}/first --next ${H}/logo.png
curl --version`,
  ],
  targets: [
    21,
    sh`curl '${H}/a/../b/./c?x=../y#top'
curl --path-as-is ${H}/a/../b
curl '${H}?only=query'
curl '${H}/é/%7e?q=a%20b+c&&empty=&flag'
curl '${H}/set/{a,b}/[08-10]'
curl '${H}/step/[a-e:2]'
curl -g '${H}/g?f[a]={b}'
curl '${H}/escaped?f\[a\]=\{b\}&list[]=1'
curl -G ${H}/q?x=1 -d y=2 --data-urlencode "z=a b&c'(*)!~"
curl ${H}/q --url-query 'a=b c' --url-query +raw=%2f
curl -G ${H}/q -d a=1 --url-query b=2
curl ${H}/ignored --request-target /real?x=1
curl '${H}/odata?$filter=1&currency=$USD'
curl '${H}/\${{not}}/a' -g`,
  ],
  headers: [
    7,
    sh`curl ${H}/h -A 'my-app/2' -e ${H}/from -H 'Cache-Control: no-cache' -H 'If-None-Match: "1"' -H 'Origin: ${H}'
curl ${H}/h -H 'Host: shop.test' -H 'X-Empty;' -H 'X-A:  b: c ' -H 'X-Many: 1' -H 'x-many: 2' -H 'X-Name: Zoë 猫'
curl ${H}/h -H 'Accept: text/html,application/xml' -H 'Accept-Language: en-US' -H 'Accept-Encoding: gzip'
curl ${H}/h -b 'a=1; _ga=2' -H @headers.txt -H 'X-Price: $PRICE'
curl ${H}/h -H 'Content-Type: application/json'
curl ${H}/h -H 'Content-Type: application/json; charset=utf-8' -d '{}'
curl ${H}/h -H 'User-Agent: written' -A option`,
  ],
  credentials: [
    6,
    sh`curl -u ann:fake-pw-1 ${H}/a
curl http://ann:fake-pw-1@${HOST}/a
curl -u bob:other -H 'Authorization: Bearer fake-token-123' ${H}/a
curl --oauth2-bearer fake-token-123 ${H}/a
curl ${H}/login --json '{"user":"password","password":"password","grant_type":"password"}'
curl ${H}/password-reset -H 'Content-Type: text/xml' -d '<a><password>password</password><how>password</how></a>'`,
    { BASIC_AUTH: btoa("ann:fake-pw-1"), TOKEN: "fake-token-123", PASSWORD: "password" },
  ],
  data: [
    20,
    sh`curl ${H}/d -d x=1 -d 'y=a+b%26' --data-urlencode 'z=é &' --data-urlencode n@note.txt
curl ${H}/d -d 'i[][a]=1&i[][b]=2&i[][a]=3&i[][b]=4'
curl ${H}/d -d 'b=1&2=x&1=y'
curl ${H}/d -d 'name=caf%E9'
curl ${H}/d -d flag -d a=1
curl ${H}/d -d '<a href="x">1 + 1</a>'
curl ${H}/d -d '{"a": 1}'
curl ${H}/d -d @order.json
curl ${H}/d -d @latin.dat
curl ${H}/d --data-binary @pic.png -H 'Content-Type: image/png'
curl ${H}/d --data-raw @note.txt
curl ${H}/d --json @order.json
curl ${H}/d --json '{"a":' --json '1}'
curl ${H}/d --json '{"price":10.0,"big":9007199254740993,"e":1e3}'
curl ${H}/d --json '{"b":1,"2":2,"1":3}'
curl ${H}/d --json '{"a":1,"a":2}'
curl ${H}/d --json '{"\${{ k }}":"$\${{ env.HOME }}","<<":{"a":null},"__proto__":1}'
curl ${H}/d --json '{ "signed" : "\u00e9" }' -H 'X-Signature: fake-mac-123'
curl ${H}/files/ -T note.txt -H 'Content-Type: text/plain'
curl ${H}/d --data-raw $'{"a":"it\'s; #1 \u0021 \xc3\xa9"}' -H 'Content-Type: application/json'`,
    { SIGNATURE: "fake-mac-123" },
  ],
  forms: [
    6,
    sh`curl --location '${H}/f' --form 'tags="a"' --form 'tags="b"' --form 'meta="{\"a\":1}";type=application/json'
curl ${H}/f -F p=@pic.png -F p=@order.json -F 'q=@note.txt;filename=n.html' -F 'r=@"pic.png";type=image/x;filename="a;b"'
curl ${H}/f -F 'a=<note.txt' -F 'b=<page.html' -F 'c=text;filename=c.txt' -F 'd=x;type=text/plain; charset=utf-8'
curl ${H}/f -F 'a=x;y' -F 'b= padded ' -F c= -F n=007 --form-string 'd=@no;type=file' -F 'e="semi;colon"'
curl -X PUT ${H}/f -H 'Content-Type: multipart/form-data' -F 'a=1' -F 'f=@-;filename=in.txt' < note.txt
curl ${H}/f -F 'f=@pic.png;filename=' -F 'g=@pic.png;filename=no-ending'`,
  ],
  "standard input": [
    9,
    sh`NAME=milk
curl ${H}/i -H 'content-type: text/plain' --data-binary @- <<'EOF'
it's "$NAME" ^
  curl not-a-command
EOF
curl ${H}/i -H 'content-type: text/plain' --data-binary @- <<-EOF
	$NAME \$5 \"
	EOF
curl ${H}/i --json @- <<< '{"a":1}'
curl ${H}/i --json @- < order.json
echo '{"a":2}' | curl ${H}/i --json @-
printf '%s=%s\n' a b | curl ${H}/i -d @-
cat pic.png | curl ${H}/i -T - -H 'Content-Type: image/png'
cat > body.json <<EOF
{"name":"$NAME"}
EOF
curl ${H}/i --json @body.json
curl ${H}/i --json "$(cat <<EOF
{"name":"$NAME"}
EOF
)"`,
  ],
  "commands wherever they stand": [
    9,
    sh`#!/bin/bash
set -euo pipefail
# it's a list
curl ${HOST}/a ; curl ${HOST}/b \
  -v && curl ${HOST}/c | cat
OUT=$(curl -s ${HOST}/orders -d a=1)
time curl ${HOST}/d
if true; then curl ${HOST}/e; fi
[ "$(curl -s -o /dev/null -w '%{http_code}' ${HOST}/f)" = 200 ]
echo "\`curl ${HOST}/g\`"
(env A=1 timeout 5 curl ${HOST}/h)`,
  ],
  "variables, functions and loops": [
    12,
    sh`BASE="\${UNSET_BASE:-${H}}/api/v1"
export SKU='A 1' OPTS="-s -H X-Opt:1"
JSON=(-H 'Content-Type: application/json' -H "X-Sku: $SKU")
JSON+=(-H "X-More: $(echo -n a:b | base64)")
curl $OPTS "\${JSON[@]}" "$BASE/orders" -d '{"sku":"'"$SKU"'","literal":"$SKU"}'
api() {
  local method=$1 path=$2
  shift 2
  curl -X "$method" "$BASE$path" "$@"
}
api GET /a
api POST /b -d "$(<order.json)" -H 'Content-Type: application/json'
for id in 1 two {3..4} $(seq 5 6); do curl "$BASE/items/$id"; done
curl "$BASE/shops/shop-$SHOP?by=\${SHOP}x" -H "X-Shop: the $SHOP shop" -b "shop=$SHOP"
curl "$BASE/n" --json "{\"count\": $COUNT, \"shop\": \"$SHOP\", \"price\": \"\$$COUNT\"}"
curl "$BASE/n" -d "shop=$SHOP" -H "Authorization: Bearer $MY_TOKEN"`,
    { SHOP: "north", COUNT: "3", MY_TOKEN: "fake-token-123" },
  ],
  "scopes and jumps": [
    16,
    sh`X=1; (X=2); Y=$(X=3; echo y); echo a | X=4
f() { local X=5; curl ${H}/$X/$ID; return; curl -X DELETE ${H}/all; }
ID=7 f
curl ${H}/$X/$Y
for i in 1 2 3; do curl ${H}/first/$i; break; done
for i in 1 2; do curl ${H}/each/$i; continue; curl ${H}/never; done
(exit 0); set -- a b
curl ${H}/$1/{1..2} -H "X-All: $*"
curl ${H}/{a,b}
(IFS=,; LIST=c,d; for i in $LIST; do curl ${H}/$i; done)
echo -n new | tee ./made.txt; curl ${H}/file -d @made.txt
curl -s ${H}/orders -o answer.json
curl ${H}/c -b 'a=1;flag' -r 600
curl ${H}/c -L --no-location -F 'f=@note.txt;filename=\${{x}}'
{ curl ${H}/in --json @-; } < order.json
exit 0
curl -X DELETE ${H}/all`,
  ],
};

const CHROME = sh`curl '${H}/notes?f\[a\]=1' \
  -H 'accept: application/json' \
  -H 'accept-language: en-US,en;q=0.9' \
  -H 'content-type: application/json' \
  -b 'theme=dark' \
  -H 'origin: ${H}' \
  -H 'referer: ${H}/' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  -H 'sec-fetch-dest: empty' \
  -H 'user-agent: Mozilla/5.0 (X11; Linux x86_64)' \
  --data-raw $'{"title":"it\'s milk\u0021"}' ;
curl '${H}/upload' \
  -H 'content-type: multipart/form-data; boundary=----WebKitFormBoundaryx1' \
  -H 'sec-fetch-dest: empty' \
  --data-raw $'------WebKitFormBoundaryx1\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n------WebKitFormBoundaryx1\r\nContent-Disposition: form-data; name="a"\r\nContent-Type: application/json\r\n\r\n{}\r\n------WebKitFormBoundaryx1--\r\n'`;

const FIREFOX = sh`curl '${H}/notes?f[a]=1' --globoff --compressed -X POST -H 'User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0' -H 'Accept: */*' -H 'Accept-Language: en-US,en;q=0.5' -H 'Accept-Encoding: gzip, deflate, br' -H 'Content-Type: application/x-www-form-urlencoded' -H 'Connection: keep-alive' -H 'Cookie: theme=dark' -H 'Priority: u=0' --data-raw 'title=milk+%26+honey'`;

const MILK = sh`curl '${H}/notes?a=%20&b=1' -H 'content-type: application/json' --data-raw '{"title":"milk & $5 \"off\""}'`;

/** No cmd.exe runs here, so each is held against the command for bash that means the same. */
const WINDOWS: Record<string, [source: string, forBash?: string]> = {
  Chrome: [
    sh`curl ^"${H}/notes?a=^%^20^&b=1^" ^
  -H ^"content-type: application/json^" ^
  --data-raw ^"^{^\^"title^\^":^\^"milk ^& ^$5 ^\^\^\^"off^\^\^\^"^\^"^}^"`,
  ],
  "Chrome, with carets in plain quotes": [
    sh`curl "${H}/notes?a=^%^20&b=1" -H "content-type: application/json" --data-binary "^{^\^"title^\^":^\^"milk & ^$5 ^\^\^\^"off^\^\^\^"^\^"^}"`,
  ],
  Firefox: [
    sh`curl "${H}/notes?a="%"20&b=1" -X POST -H "Content-Type: application/json" --data-raw "{""title"":""milk & $5 \\\"off\\\"""}"`,
  ],
  "Chrome, all requests, with a line break": [
    sh`curl ^"${H}/a^" -H ^"content-type: text/plain^" --data-raw ^"one^

two^" &
curl ^"${H}/b^"`,
    sh`curl ${H}/a -H 'content-type: text/plain' --data-raw $'one\ntwo'; curl ${H}/b`,
  ],
  "a batch file": [
    sh`@echo off
rem it's a list
set "BASE=${H}/api"
curl.exe -s %BASE%/a?x=%C3%A9 ^
  -H "X-Shop: %SHOP%" -H "X-Match: ^a" --json "{\"a\":\"\"}" > out.txt 2>&1`,
    sh`curl ${H}/api/a?x=%C3%A9 -H 'X-Shop: north' -H 'X-Match: ^a' --json '{"a":""}'`,
  ],
};

describe.skipIf(missing("curl"))("a drill sends what curl sends", () => {
  it.each(Object.entries(SCRIPTS))("for %s", async (_, [requests, source, env]) => {
    const { byCurl, byDrill } = await sendBothWays({ source, files: FILES, env });
    expect(byDrill).toEqual(byCurl);
    expect(byCurl).toHaveLength(requests);
  });

  it.each([
    ["Chrome", CHROME, ["accept-language", "origin", "referer", "sec-ch-ua", "sec-fetch-dest", "user-agent"]],
    ["Firefox", FIREFOX, ["accept-encoding", "accept-language", "priority", "user-agent"]],
  ])("for an export of %s, but for the headers that a note names", async (_, source, leftOut) => {
    const { byCurl, byDrill, notes } = await sendBothWays({ source });
    expect(notes).toEqual([expect.stringContaining(`describes the client: ${leftOut.join(", ")}.`)]);
    for (const { headers } of byCurl) for (const name of leftOut) delete headers[name];
    expect(byDrill).toEqual(byCurl);
  });

  it.each(Object.entries(WINDOWS))("on Windows, for %s", async (_, [source, forBash = MILK]) => {
    const trial = { source: source.replaceAll("\n", "\r\n"), forBash, env: { SHOP: "north" } };
    const { byCurl, byDrill } = await sendBothWays(trial);
    expect(byDrill).toEqual(byCurl);
  });

  it.skipIf(missing("jq"))("for what jq picks from an answer", async () => {
    const source = sh`ID=$(curl -s ${H}/orders -d a=1 | jq -r .id)
ANSWER=$(curl -s ${H}/orders/$ID)
SLUG=$(echo "$ANSWER" | jq -r '.data.items[0].slug')
curl ${H}/items/$SLUG --json "{\"order\": $ID}"
curl ${H}/items --json "{\"text\": \"$ID\"}"`;
    const { byCurl, byDrill, drill, notes } = await sendBothWays({ source });
    expect(byDrill).toEqual(byCurl);
    expect(byCurl[2]).toMatchObject({ target: "/items/s-2", body: '{"order":1}' });
    expect(drill).toContain("capture: { id: $.id }");
    expect(notes).toEqual([]);
  });
});
