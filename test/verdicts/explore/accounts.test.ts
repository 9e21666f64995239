import { describe, expect, it } from "vitest";
import { nestedPeersFor } from "../../../src/explore/stranger/nested.js";
import { isOpenToAnyUser } from "../../../src/explore/stranger/newcomer.js";
import { peerFor } from "../../../src/explore/stranger/peer.js";

const as = (user: string) => ({ authorization: `Bearer \${{ vars.${user} }}` });

function request(line: string, more: object = {}) {
  const [method, path] = line.split(/ (.*)/);
  return { kind: "request", method, path, ...more };
}

function signUp(user: string, json: object = {}, line = "POST /users") {
  const capture = { [user]: "$.token", [`${user}Id`]: "$.id" };
  return request(line, { json: { email: `${user}@example.com`, password: "same", ...json }, capture });
}

const EVENT = "/events/${{ vars.event }}";
const users = [signUp("stranger"), signUp("seller"), signUp("buyer")];
const event = (more: object = {}) =>
  request("POST /events", { headers: as("seller"), capture: { event: "$.id" }, ...more });
const booking = (user = "buyer") => request(`POST ${EVENT}/seats`, { headers: as(user), capture: { seat: "$.id" } });
const isOpen = (steps: object[], last = booking()) => isOpenToAnyUser(last, steps, as("stranger"));

describe("a request is open to any user", () => {
  it.for([
    ["when a newcomer sends it on another's thing", [...users, event()]],
    ["after the newcomer has only looked", [...users, event(), request(`GET ${EVENT}`, { headers: as("buyer") })]],
    ["after another has done the same", [...users, signUp("third"), event(), booking("third")]],
    ["when it is repeated", [...users, event(), booking()]],
    [
      "when it is repeated after its maker has changed the thing",
      [...users, event(), booking(), request(`PUT ${EVENT}`, { headers: as("seller") })],
    ],
    ["where the newcomer signed in after signing up", [...users, signUp("buyer", {}, "POST /login"), event()]],
    ["where the maker is another kind of user", [signUp("seller", {}, "POST /shops"), users[0], users[2], event()]],
  ] as const)("%s", ([, steps]) => {
    expect(isOpen([...steps])).toBe(true);
  });
});

describe("a request may rest on its sender's rights", () => {
  const [stranger, seller, buyer] = users;
  const lookUp = request("GET /users", { headers: as("seller"), capture: { found: "$[2].id" } });
  const invite = (json: object) => request(`POST ${EVENT}/guests`, { headers: as("seller"), json });

  it.for([
    ["where the sender made the thing", [...users, event({ headers: as("buyer") })]],
    ["where nobody known made it", [...users, event({ headers: undefined })]],
    ["where it was made for the sender's id", [...users, event({ json: { for: "${{ vars.buyerId }}" } })]],
    ["where the sender was invited by address", [...users, event(), invite({ to: "Buyer@example.com" })]],
    ["where somebody found by a read was invited", [...users, event(), lookUp, invite({ to: "${{ vars.found }}" })]],
    ["where the sender has joined something", [...users, event(), request("POST /clubs", { headers: as("buyer") })]],
    ["where the sender has a role", [stranger, seller, signUp("buyer", { role: "staff" }), event()]],
    ["where the sender is the first user", [buyer, stranger, seller, event()]],
    [
      "where the users were seeded",
      [...["stranger", "seller", "buyer"].map((user) => signUp(user, {}, "POST /sessions")), event()],
    ],
    [
      "where the role is in a field that speaks of the user",
      [signUp("stranger", { userType: "a" }), seller, signUp("buyer", { userType: "b" }), event()],
    ],
    [
      "where the role is given by its name",
      [signUp("stranger", { role: { name: "a" } }), seller, signUp("buyer", { role: { name: "b" } }), event()],
    ],
    [
      "where the sender was invited before a repeat",
      [...users, event(), booking(), invite({ to: "buyer@example.com" })],
    ],
    ["where the sender gave another secret", [stranger, seller, signUp("buyer", { inviteSecret: "a" }), event()]],
    [
      "where the sender has another domain",
      [stranger, seller, signUp("buyer", { email: "buyer@corp.example" }), event()],
    ],
    [
      "where the sender is named like staff",
      [stranger, seller, signUp("buyer", { email: "admin@example.com" }), event()],
    ],
    ["where it was made for an id that is spelt out", [...users, event({ json: { userId: 3 } })]],
    ["where it was shared with somebody", [...users, event(), invite({ to: 3 })]],
    ["where it was made for a list of users", [...users, event({ json: { to: "a@example.com, buyer@example.com" } })]],
    ["where a command has run", [...users, { kind: "run" }, event()]],
    [
      "where the thing was made under the sender's other token",
      [...users, { ...buyer, path: "/login", capture: { seller: "$.token" } }, event()],
    ],
    [
      "where the same name now stands for the sender's own thing",
      [...users, event(), booking(), event({ headers: as("buyer") })],
    ],
  ] as const)("%s", ([, steps]) => {
    expect(isOpen([...steps])).toBe(false);
  });

  it("where it was refused at first", () => {
    const refused = booking();
    expect(isOpenToAnyUser(booking(), [...users, event(), refused], as("stranger"), [refused])).toBe(false);
  });

  it("where it asks for a removal, which may only mark the row", () => {
    expect(isOpen([...users, event()], request(`DELETE ${EVENT}`, { headers: as("buyer") }))).toBe(false);
  });

  it("where it names what the sender has booked", () => {
    const payment = request("POST /seats/${{ vars.seat }}/pay", { headers: as("buyer") });
    expect(isOpen([...users, event(), booking()], payment)).toBe(false);
  });
});

describe("a stranger who is refused tries again as a peer", () => {
  const [stranger, seller, buyer] = users;
  const edit = request(`PUT ${EVENT}`, { headers: as("seller") });
  const peerOf = (step: object, earlier: object[], makings: object[] = []) =>
    peerFor(step, [...earlier, ...makings], makings, as("stranger"));

  it("who has made things of its own, under the stranger's account", () => {
    expect(peerOf(edit, users, [event(), event()])).toEqual({
      account: [],
      headers: as("stranger"),
      owns: [],
      deeds: [event({ capture: {} })],
    });
  });

  it("who has signed up as the owner did, under another name", () => {
    const shop = signUp("seller", { phone: "+4712", plan: "gold" }, "POST /shops");
    expect(peerOf(edit, [stranger, shop, event()])).toEqual({
      account: [
        {
          ...shop,
          capture: { seller: "$.token" },
          json: { email: "szzeller@example.com", password: "same", phone: "+4749", plan: "gold" },
        },
      ],
      headers: as("seller"),
      deeds: [],
      owns: [],
    });
  });

  it("whose number is not the next one, which the stranger is likely to have", () => {
    const signUps = [signUp("stranger", { phone: "+4713" }), signUp("seller", { phone: "+4712" }, "POST /shops")];
    expect(peerOf(edit, [...signUps, event()])?.account).toMatchObject([{ json: { phone: "+4749" } }]);
  });

  it("who belongs where the stranger does, and not with the owner", () => {
    const signUps = [signUp("stranger", { org: "b", role: "buyer" }), signUp("seller", { org: "a", role: "seller" })];
    expect(peerOf(edit, [...signUps, event()])?.account).toMatchObject([{ json: { org: "b", role: "seller" } }]);
  });

  it("who sends the header and the invitation that the stranger did", () => {
    const joining = (user: string, role: string) => ({
      ...signUp(user, { role, inviteCode: user }),
      headers: { "X-Tenant": "a" },
    });
    expect(peerOf(edit, [joining("stranger", "buyer"), joining("seller", "seller"), event()])?.account).toMatchObject([
      { json: { role: "seller", inviteCode: "stranger" } },
    ]);
  });

  it("where the request names what another has made of the owner's thing", () => {
    const approval = request("POST /seats/${{ vars.seat }}/approval", { headers: as("seller") });
    const shop = signUp("seller", {}, "POST /shops");
    expect(peerOf(approval, [stranger, buyer, shop, event(), booking()])?.account).toHaveLength(1);
  });

  it.for([
    ["a colleague", [signUp("stranger", { org: "b" }), signUp("seller", { org: "a" }), event()], []],
    ["one who would join the owner's team", [stranger, signUp("seller", { teamId: 1 }, "POST /shops"), event()], []],
    [
      "one who would sign up at the owner's firm",
      [signUp("stranger", {}, "POST /orgs/b/users"), signUp("seller", {}, "POST /orgs/a/users"), event()],
      [],
    ],
    [
      "one who would sign up under the owner's header",
      [stranger, { ...signUp("seller", { role: "seller" }), headers: { "X-Tenant": "a" } }, event()],
      [],
    ],
    [
      "one who would sign up by the owner's invitation",
      [stranger, signUp("seller", { inviteCode: "a" }, "POST /shops"), event()],
      [],
    ],
    [
      "one who joins by the owner's code",
      [stranger, seller],
      [request("POST /events/join", { headers: as("seller"), json: { code: "a" }, capture: { event: "$.id" } })],
    ],
    ["an administrator", [stranger, signUp("seller", { role: "admin" }), event()], []],
    [
      "one who acts on what others made",
      [stranger, buyer, signUp("seller", {}, "POST /shops"), event({ headers: as("buyer") })],
      [],
    ],
    ["one who repeats a write that names something", [stranger, seller, buyer, event()], [booking()]],
    [
      "one who repeats a write whose result nobody uses",
      [stranger, seller, event()],
      [request("POST /join", { headers: as("seller") })],
    ],
  ] as const)("but not as %s", ([, earlier, makings]) => {
    expect(peerOf(edit, [...earlier], [...makings])).toBeUndefined();
  });
});

describe("a peer names an outer thing of its own", () => {
  const making = (line: string, capture: object) => request(line, { headers: as("seller"), capture });
  const [EVENT_MADE, ROW] = [event(), `${EVENT}/rows/\${{ vars.row }}`];
  const row = making(`POST ${EVENT}/rows`, { row: "$.id" });

  /** For each peer, what it sends first and what it then has of its own. */
  function peers(makings: object[], path: string, others: object[] = []) {
    const last = request(`DELETE ${path}`, { headers: as("seller") });
    return nestedPeersFor(last, [...users, ...makings, ...others], makings, as("stranger")).map(
      ({ deeds, owns }) => `${deeds.flatMap(({ capture }) => Object.keys(capture))} > ${owns}`,
    );
  }

  it("once for each thing inside another", () => {
    const seat = making(`POST ${ROW}/seats`, { seat: "$.id" });
    expect(peers([EVENT_MADE, row, seat], `${ROW}/seats/\${{ vars.seat }}`)).toEqual([
      "event > vars.event",
      "event,row > vars.event,vars.row",
    ]);
    expect(peers([EVENT_MADE, row, seat], "/rows/${{ vars.row }}/seats/${{ vars.seat }}")).toEqual([
      "event,row > vars.row",
    ]);
  });

  it("where the inner one is in the path, or is captured as an id", () => {
    const rowBy = (source: string) => [EVENT_MADE, making(`POST ${EVENT}/rows`, { row: source })];
    const inQuery = `${EVENT}?row=\${{ vars.row }}`;
    expect(peers(rowBy("$.guid"), ROW)).toHaveLength(1);
    expect(peers(rowBy("$.id"), inQuery)).toHaveLength(1);
    expect(peers(rowBy("$.version"), inQuery)).toEqual([]);
  });

  it.for([
    ["the two were made apart", [EVENT_MADE, making("POST /rows", { row: "$.id" })], []],
    ["one request made both", [event({ capture: { event: "$.id", row: "$.row.id" } })], []],
    ["the inner one was only read", [EVENT_MADE], [making(`GET ${EVENT}`, { row: "$.rows[0].id" })]],
    ["the outer one is had by joining", [making("POST /join", { event: "$.id" }), row], []],
  ] as const)("unless %s", ([, makings, others]) => {
    expect(peers([...makings], ROW, [...others])).toEqual([]);
  });
});
