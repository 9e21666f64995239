/** Which variables are taken for a store's address, and what commands get in their place. */
import { parse } from "dotenv";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/project/config.js";
import { givenEnv } from "../../src/world/environment.js";
import { Survey } from "../../src/world/isolation/survey.js";

const login = { host: "127.0.0.1", user: "app", password: "pw", database: "w1" };
const FIELDS = {
  db: { ...login, port: 4001, url: "postgresql://app:pw@127.0.0.1:4001/w1" },
  other: { ...login, port: 4002, url: "postgresql://app:pw@127.0.0.1:4002/w1" },
  cache: { host: "127.0.0.1", port: 4003, user: "", password: "", database: "0", url: "redis://127.0.0.1:4003" },
  my: { ...login, port: 4004, url: "mysql://app:pw@127.0.0.1:4004/w1" },
  mongo: { ...login, port: 4005, url: "mongodb://127.0.0.1:4005/w1?a=1&b=2" },
};
const TYPES = { db: "postgres", other: "postgres", cache: "redis", my: "mysql", mongo: "mongodb" };

function survey(text: string, { env = {}, inherited = {}, names = Object.keys(TYPES), named = {} } = {}) {
  const dependencies = Object.fromEntries(names.map((name) => [name, { type: TYPES[name] }]));
  const config = parseConfig(
    Buffer.from(JSON.stringify({ service: { start: "x", env }, dependencies })),
    "firedrill.yaml",
  );
  const it = new Survey(config, givenEnv(config), inherited, [{ path: "/p/.env", text }]);
  const standIns = { fieldsOf: ({ name }) => FIELDS[name], named };
  return {
    text: it.text("/p/.env", standIns),
    env: it.environment(standIns),
    addresses: it.plan.redirects.flatMap(({ addresses }) => addresses.map(({ host, port }) => `${host}:${port}`)),
    undeclared: it.plan.undeclared.map(({ variable, store }) => `${variable.name} ${store}`),
  };
}

describe("a whole connection in one value", () => {
  it.each([
    ["postgres://me:p@ss/w#rd@real:5433/dev?sslmode=require", FIELDS.db.url, "real:5433"],
    ["postgresql://a,b:5433/dev", FIELDS.db.url, "a:5432 b:5433"],
    ["postgresql:///dev?host=real&port=6", FIELDS.db.url, "real:6"],
    ["postgresql+asyncpg://me@[::1]/dev", "postgresql+asyncpg://app:pw@127.0.0.1:4001/w1", "[::1]:5432"],
    ["jdbc:postgresql://real/dev?user=me", "jdbc:postgresql://127.0.0.1:4001/w1?user=app&password=pw", "real:5432"],
    ["rediss://:secret@real:6380/2", FIELDS.cache.url, "real:6380"],
    ["mongodb+srv://me:x@real/dev", FIELDS.mongo.url, "real:27017"],
    ["mysql2://me@real/dev", "mysql2://app:pw@127.0.0.1:4004/w1", "real:3306"],
    ["me:x@tcp(real:3307)/dev?parseTime=true", "app:pw@tcp(127.0.0.1:4004)/w1?parseTime=true", "real:3307"],
    ["host=real dbname=dev", "host=127.0.0.1 port=4001 dbname=w1 user=app password=pw sslmode=disable", "real:5432"],
    ["mysql:host=real;dbname=dev", "mysql:host=127.0.0.1;port=4004;dbname=w1;user=app;password=pw", "real:3306"],
    ["Host=real;Port=5432;Database=dev", "Server=127.0.0.1;Port=4001;Database=w1;User Id=app;Password=pw", "real:5432"],
    [
      '{"a":"postgres://real/dev","b":"redis://real","c":"https://real"}',
      `{"a":"${FIELDS.db.url}","b":"${FIELDS.cache.url}","c":"https://real"}`,
      "real:5432 real:6379",
    ],
    ["-Xmx1g -Durl=jdbc:mysql://real/dev -ea", "-Xmx1g -Durl=jdbc:mysql://127.0.0.1:4004/w1 -ea", "real:3306"],
  ])("%s", (value, wanted, addresses) => {
    const seen = survey(`ANY='${value}'`, { inherited: { ANY: value } });
    expect([seen.env.ANY, parse(seen.text).ANY]).toEqual([wanted, wanted]);
    expect([...new Set(seen.addresses)].join(" ")).toBe(addresses);
  });
});

describe("an address in parts", () => {
  it.each([
    [
      { DB_HOST: "real", DB_USER: "me", DB_NAME: "dev", DB_SOCKET: "/run/db" },
      { DB_HOST: "127.0.0.1", DB_PORT: "4001", DB_USER: "app", DB_NAME: "w1" },
    ],
    [
      { DB_HOST: "real", DB_PORT: "3306" },
      { DB_HOST: "127.0.0.1", DB_PORT: "4004" },
    ],
    [
      { WAREHOUSE_HOST: "real", WAREHOUSE_PORT: "5432" },
      { WAREHOUSE_HOST: "127.0.0.1", WAREHOUSE_PORT: "4001" },
    ],
    [
      { REDISHOST: "real", REDISPASSWORD: "x" },
      { REDISHOST: "127.0.0.1", REDISPORT: "4003", REDISPASSWORD: "" },
    ],
    [{ REDIS_ADDR: "real:6379" }, { REDIS_ADDR: "127.0.0.1:4003" }],
    [
      { Database__Host: "real", Database__Port: "1" },
      { Database__Host: "127.0.0.1", Database__Port: "4001" },
    ],
    [{ PGSERVICE: "dev" }, { PGHOST: "127.0.0.1", PGPORT: "4001", PGUSER: "app", PGPASSWORD: "pw", PGDATABASE: "w1" }],
    [{ DATABASE_URL: "encrypted:abc" }, { DATABASE_URL: FIELDS.db.url }],
    [{ DIRECT_URL: "encrypted:abc" }, { DIRECT_URL: FIELDS.db.url }],
    [{ REDIS_URL: "op://dev/redis/url" }, { REDIS_URL: FIELDS.cache.url }],
    [{ SHADOW_DATABASE_URL: "postgres://real/x" }, { SHADOW_DATABASE_URL: "postgres://withheld.invalid/withheld" }],
  ])("%j", (inherited, wanted) => {
    const text = Object.entries(inherited)
      .map(([name, value]) => `export ${name}=${value}`)
      .join("\r\n");
    const seen = survey(text, { inherited });
    expect([seen.env, parse(seen.text)]).toEqual([wanted, wanted]);
  });

  it("is put together from other variables", () => {
    expect(survey("H=real\nP=7\nDATABASE_URL=postgres://me@${H}:$P/dev").addresses).toEqual(["real:7"]);
  });

  it("is left alone where service.env gives the host on purpose", () => {
    const inherited = { DB_PORT: "5432", DB_PASSWORD: "x" };
    expect(survey("", { env: { DB_HOST: "staging" }, inherited }).env).toEqual(inherited);
  });
});

it("leaves alone what is no store's address", () => {
  const inherited = {
    SITE_URL: "https://example.com/?next=home",
    SMTP_HOST: "mail",
    APP_PORT: "3000",
    DB_PASSWORD: "x",
    DB_SERVER_VERSION: "8",
    REDIS_SOCKET_TIMEOUT: "5",
    CACHE_URL: "locmem://",
    BULL_BOARD_PORT: "3001",
    BULL_BOARD_URL: "/admin/queues",
    BULL_BOARD_PASSWORD: "x",
    ELASTIC_APM_SERVER_URL: "https://example.com",
    OTEL_RESOURCE_ATTRIBUTES: "host=a,user=b",
    DATABASE_URL: "",
  };
  expect(survey("", { inherited })).toMatchObject({ env: inherited, addresses: [], undeclared: [] });
});

it("chooses among two of a type by the variable that service.env names for the same server", () => {
  const inherited = { A: "postgres://one/a", B: "postgres://two/b", B_DIRECT: "postgres://root@two/b" };
  const { env } = survey("", { env: { A: "${{ db.url }}", B: "${{ other.url }}" }, inherited });
  expect(env).toEqual({ A: FIELDS.db.url, B: FIELDS.other.url, B_DIRECT: FIELDS.other.url });
});

it("lists the stores that no dependency stands for", () => {
  const text =
    "A=mongodb://real\nKAFKA_BROKERS=real:9092\nDB_URL=file:./dev.db\nELASTIC_URL=http://real:9200\nREDIS_HOST=real\nDB_PATH=data/dev.sqlite3";
  const seen = survey(text, { names: ["db"] });
  expect(seen.undeclared).toEqual([
    "A mongodb",
    "KAFKA_BROKERS Kafka",
    "DB_URL SQLite",
    "ELASTIC_URL Elasticsearch over HTTP",
    "REDIS_HOST redis",
    "DB_PATH SQLite",
  ]);
  expect(seen.text).toBe(text);
});

describe("a file", () => {
  const real = "postgres://real/dev";

  it.each([
    ["a comment", `# OLD=${real}\n# or ${real}, at night`],
    ["a remark after a value", `A=1 # ${real}\nB="2" # ${real}`],
    ["JSON", `{\n  "dev": {\n    "URL": "${real}",\n    "DB_HOST": "real"\n  }, "test": { "URL": "${real}" }\n}`],
    ["YAML's colon", `URL: ${real}`],
    ["two on a line", `A=1 URL=${real}`],
    ["a quote that is never closed", `A="one\nURL=${real}\nB=it's`],
    ["quotes that span lines", `A="one\nURL=${real}\nB=two"`],
    ["old Mac line ends", `A=1\rDB_HOST=real\r`],
    ["a byte-order mark", "\xef\xbb\xbfDB_HOST=real"],
    ["UTF-16", Buffer.from("\ufeffDB_HOST=real\r\n", "utf16le").toString("latin1")],
  ])("holds no real address in %s", (_, text) => {
    const { text: shown } = survey(text);
    expect(shown).toContain("127.0.0.1");
    expect(shown.replaceAll("\0", "")).not.toContain("real");
  });

  it("holds what service.env says, as a loader reads it", () => {
    const named = { PORT: "20001", KEY: "two words # and more", PEM: "short" };
    const { text } = survey('PORT=3000 # mine\nKEY=old\nPEM="one\ntwo"\nREST=kept', { named });
    expect(parse(text)).toEqual({ ...named, REST: "kept" });
  });

  it("is otherwise kept byte for byte", () => {
    const piece = fc.constantFrom(
      "A",
      "b_c",
      "=",
      ": ",
      '"',
      "'",
      "\\",
      "#",
      " ",
      "\n",
      "\r\n",
      "\xe9",
      "export ",
      "$",
      ",",
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        expect(survey(pieces.join("")).text).toBe(pieces.join(""));
      }),
      { seed: 11, numRuns: 300 },
    );
  });
});
