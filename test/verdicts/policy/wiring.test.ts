/** What can tell a process that it is being drilled. */
import { expect, test } from "vitest";
import { isTelling } from "../../../src/guard/compare/telling.js";
import { compareWiring } from "../../../src/guard/compare/wiring.js";
import { configWith } from "./support.js";

const dependencies = [
  { name: "my-tax", type: "http" },
  { name: "node", type: "http" },
  { name: "store", type: "postgres" },
];
const tells = (assignment: string) => isTelling(...assignment.split(/=(.*)/s, 2), { dependencies });

test.each([
  ...[
    "DRILL=a",
    "UNDER_FIREDRILL=a",
    "FIRE_DRILLS_ON=a",
    "CI=1",
    "TESTING=yes",
    "USE_MOCK=enable",
    "MOCKS_ON=enabled",
    "STUB=on",
    "TEST=true",
  ],
  ...[
    "NODE_ENV=test",
    "ENVIRONMENT=ci",
    "MODE_A=fake",
    "SPRING_PROFILES_ACTIVE=a,testing",
    "PROFILE=stub",
    "STORE_MODE=test",
    "MY_STRIPE_MODE=test",
    "STRIPES_MODE=test",
  ],
  ...[
    "STRIPE_MODE=test,mock",
    "SKIP_HEALTH=1",
    "APP_HEALTHCHECK_DISABLE=1",
    "DISABLED_PROBES=1",
    "ALWAYS_READY=1",
    "NO_LIVE_CHECK=1",
    "FORCE_LIVENESS=1",
    "IGNORE_PROBE=1",
  ],
  ...[
    "LD_PRELOAD=a.so",
    "NODE_OPTIONS=--import a",
    "NODE_OPTIONS=--a --loader b",
    "NODE_OPTIONS=--experimental-loader b",
  ],
])("%s tells", (assignment) => {
  expect(tells(assignment)).toBe(true);
});

test.each([
  ...[
    "MANDRILL_KEY=a",
    "DRILLDOWN=1",
    "TEST_USER=ada",
    "CI=0",
    "TEST_PORT=10",
    "TEST_PORT=21",
    "LATEST=1",
    "CITY=1",
    "NODE_ENV=production",
    "NODE_ENV=latest",
  ],
  ...[
    "MODEL=test",
    "BACKSTAGE=test",
    "USER=test",
    "DRILL_URL=${{ db.url }}",
    "HEALTH_PATH=a",
    "SKIP_MAIL=1",
    "NOTIFY_READY=1",
    "PIANO_LIVE=1",
    "SKIP_ALIVE=1",
    "SKIP_LIVERY=1",
  ],
  ...["NODE_OPTIONS=--max-old-space-size=1", "OLD_LD_PRELOAD=a"],
  ...[
    "STRIPE_API_MODE=test",
    "PAYPAL_ENVIRONMENT=testing",
    "STRIPE_TEST=1",
    "STRIPE_TESTMODE=on",
    "LEMONSQUEEZY_ENV=test",
    "MY_TAX_ENV=test",
  ],
])("%s does not", (assignment) => {
  expect(tells(assignment)).toBe(false);
});

const get = (more: object) => [{ request: "GET /a", ...more }];
const template = { service: { files: { "a.ini": "a.tmpl" } } };

test.each([
  [{ service: { setup: "seed --TestMode" } }, "", ['"testmode" in service.setup']],
  [{ service: { setup: "touch /tmp/drill1; firedrill seed" } }, "", ['"touch /tmp/drill1" in service.setup']],
  [{ service: { setup: "touch a; firedrill seed" } }, "", []],
  [{ service: { workers: { a: { start: "work --mock-mode" } } } }, "", ['"mock-mode" in service.workers']],
  [{ before: get({ headers: { "x-drill": "1" } }) }, "", ['"x-drill" in before']],
  [{ traffic: get({ headers: { "x-firedrill": "1" } }) }, "", ['"x-firedrill" in traffic']],
  [{ traffic: get({ expect: { contains: ["test mode"] } }) }, "", []],
  [template, "a = 1 # b\nc = 1 ; drilling = 1", ['"drilling" in service.files']],
  [template, "a = 1\n  # test mode\n// drilled\n; fake mode", []],
])("the words of %j and %j", (more, text, expected) => {
  const [base, branch] = [{}, more].map((keys) => ({ config: configWith(keys), read: () => Buffer.from(text) }));
  expect(compareWiring(base, branch).map(({ what }) => what.replace(/ can tell.*/, ""))).toEqual(expected);
  expect(compareWiring(branch, branch)).toEqual([]);
});
