/** A server that takes one request at a time cannot show a race, and must not seem to have passed one. */
import { describe, it } from "vitest";
import { Sandbox } from "../support/cli.js";
import { missing, pythonWith } from "../support/needs.js";
import { explore, found, othersOf } from "./support.js";

const SERVER = `
import http.server, os, psycopg, sys

def sql(text):
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as connection:
        return connection.execute(text).rowcount

class SignUp(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        is_new = sql("SELECT FROM users") == 0 and sql("INSERT INTO users VALUES ('ada')")
        self.send_response(201 if is_new else 409)
        self.end_headers()

sql("CREATE TABLE IF NOT EXISTS users (name text)")
getattr(http.server, sys.argv[1])(("127.0.0.1", int(os.environ["PORT"])), SignUp).serve_forever()
`;

function signUpOn(server: string) {
  const off = ["lost-write", "partial-write", "duplicate-effect", "no-deadline", "no-recovery", "crash", "no-drain"];
  const config = {
    service: { start: `${pythonWith("psycopg")} server.py ${server}`, env: { DATABASE_URL: "${{ db.url }}" } },
    dependencies: { db: { type: "postgres" } },
    rules: Object.fromEntries([...off, "unproven", "unindexed-query"].map((rule) => [rule, "off"])),
  };
  const drill = { scenarios: [{ name: "sign up", steps: [{ request: "POST /users", expect: { status: 201 } }] }] };
  return new Sandbox().write({
    "server.py": SERVER,
    "firedrill.yaml": JSON.stringify(config),
    "users.drill.yaml": JSON.stringify(drill),
  });
}

describe.concurrent.skipIf(missing("postgres", "psycopg", "procfs"))("a check before an insert", () => {
  it("is a race on a server with threads", async ({ expect }) => {
    expect(found(await explore(signUpOn("ThreadingHTTPServer")))).toEqual(["race POST /users [db.users]"]);
  });

  it("is not tried on a server with one, and the report says why", async ({ expect }) => {
    const trials = othersOf(await explore(signUpOn("HTTPServer")), "race");
    expect(trials.length).toBeGreaterThan(0);
    for (const trial of trials)
      expect(trial).toMatchObject({ verdict: "not tried", text: expect.stringContaining("one request at a time") });
  });
});
