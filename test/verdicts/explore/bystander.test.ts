/** Which rows a request should have left alone. */
import { describe, expect, it } from "vitest";
import { befalls, endsOrTurns, fatesInTablesOf, mayHide, straysIn } from "../../../src/explore/bystander.js";
import type { RowEffect } from "../../../src/model/effect.js";
import type { Json, JsonObject } from "../../../src/util/json.js";
import { added, changed, fromNow, NOW, removed, run } from "../support.js";

interface Story {
  /** The values by which the request names its thing. */
  names?: Json[];
  /** What it does with no second row. By default the same. */
  usually?: RowEffect[];
  isStrangers?: boolean;
}

/** The ids of the rows that are taken for strays. */
function strays(second: RowEffect[], effects: RowEffect[], story: Story = {}): (Json | undefined)[] {
  const { names = [1], usually = effects, isStrangers = false } = story;
  return straysIn(run(effects), second, isStrangers, { names, usual: run(usually) }).map(({ row }) => row.id);
}

const OFFER = [added("offers", { id: 9, status: "open" })];
const offer = (id: number, status: string, more: JsonObject = {}): RowEffect =>
  changed("offers", { status: "open" }, { id, status, ...more });

describe("a second thing", () => {
  it("is a stray if it goes with the first, or gets the same values", () => {
    expect(strays(OFFER, [removed("offers", { id: 1 }), removed("offers", { id: 9 })])).toEqual([9]);
    expect(strays(OFFER, [offer(1, "taken"), offer(9, "taken")])).toEqual([9]);
    expect(strays(OFFER, [offer(1, "taken"), offer(9, "taken")], { names: ["in no row"] })).toEqual([9]);
    const hide = (id: number): RowEffect => changed("offers", { gone_at: null }, { id, gone_at: fromNow(-id) });
    expect(strays(OFFER, [hide(1), hide(9)])).toEqual([9]);
  });

  it("is a stray though a third row counts on from elsewhere", () => {
    const count = (id: number, from: number): RowEffect => changed("offers", { n: from }, { id, n: from + 1 });
    expect(strays(OFFER, [count(1, 0), count(2, 40), count(9, 0)])).toEqual([9]);
  });

  it("is a stray among other new rows, and beside changes elsewhere", () => {
    const effects = [offer(1, "taken"), offer(9, "taken"), changed("jobs", { n: 0 }, { id: 1, n: 1 })];
    expect(strays([...OFFER, added("notes")], effects)).toEqual([9]);
  });

  it("is a stray if it had some of the values already", () => {
    const taken = changed("offers", { status: "open", is_seen: false }, { id: 1, status: "taken", is_seen: true });
    expect(strays(OFFER, [taken, offer(9, "taken", { is_seen: true })])).toEqual([9]);
  });

  it("may end with only some of the first one's values, or stay while the first goes", () => {
    const closed = (id: number, status: string): RowEffect =>
      changed("offers", { status: "open", is_open: true }, { id, status, is_open: false });
    expect(strays(OFFER, [closed(1, "taken"), closed(9, "declined")])).toEqual([]);
    expect(strays(OFFER, [removed("offers", { id: 1 }), offer(9, "next")])).toEqual([]);
  });

  it("may lose a time that the first is given", () => {
    const pinned = changed("offers", { pinned_at: null }, { id: 1, pinned_at: fromNow(0) });
    expect(strays(OFFER, [pinned, changed("offers", { pinned_at: fromNow(-9) }, { id: 9, pinned_at: null })])).toEqual(
      [],
    );
  });

  it("may be left alone, or make way", () => {
    expect(strays(OFFER, [offer(1, "taken")])).toEqual([]);
    expect(strays(OFFER, [offer(1, "taken"), offer(9, "declined")])).toEqual([]);
  });

  it("may make way together with the drill's other rows", () => {
    const effects = [offer(1, "taken", { slug: "one" }), offer(2, "declined", { job: 1 }), offer(9, "declined")];
    for (const name of [1, "1", "one"]) expect(strays(OFFER, effects, { names: [name, "other"] })).toEqual([]);
  });

  it("may move up a place while it holds what the first is given", () => {
    const reopened = changed("offers", { status: "closed" }, { id: 1, status: "open", place: 1 });
    expect(strays(OFFER, [reopened, changed("offers", { place: 1 }, { id: 9, status: "open", place: 2 })])).toEqual([]);
  });

  it("may have a row in an outbox that a poller takes meanwhile", () => {
    const sent = (id: number): RowEffect => changed("outbox", { is_sent: false }, { id, is_sent: true });
    const usually = [offer(1, "taken")];
    expect(strays([...OFFER, added("outbox", { id: 9 })], [...usually, sent(1), sent(9)], { usually })).toEqual([]);
  });

  it("may leave the cart when an order is placed, and only then", () => {
    const second = [added("cart_items", { id: 9 })];
    const emptied = [removed("cart_items", { id: 1 }), removed("cart_items", { id: 9 })];
    expect(strays(second, [...emptied, added("orders"), added("payments")])).toEqual([]);
    expect(strays(second, [...emptied, added("audit_log")])).toEqual([9]);
  });
});

describe("the owner's row", () => {
  const undo = (owners: JsonObject, strangers: JsonObject): (Json | undefined)[] =>
    strays([added("ties", strangers)], [removed("ties", owners), removed("ties", strangers)], { isStrangers: true });

  it("is a stray if it goes with the stranger's", () => {
    expect(undo({ id: 1, post: 1, fan: "ada" }, { id: 9, post: 1, fan: "mallory" })).toEqual([1]);
  });

  it("is nobody's if nothing but its id and its time tell it from the stranger's", () => {
    const line = (id: number): JsonObject => ({ id, list: 1, text: "Milk", at: fromNow(-id) });
    expect(undo(line(1), line(9))).toEqual([]);
  });
});

describe("a parent", () => {
  it("takes its rows along when it is removed or closed, and not when it counts them", () => {
    const ends = (before: JsonObject, row: JsonObject): boolean => endsOrTurns(changed("posts", before, row), NOW);
    expect(endsOrTurns(removed("posts"), NOW)).toBe(true);
    expect([ends({ gone: null }, { gone: NOW }), ends({ state: "open" }, { state: "closed" })]).toEqual([true, true]);
    expect(ends({ state: "open", likes: 1 }, { state: "closed", likes: 0 })).toBe(true);
    expect([ends({ likes: 1 }, { likes: 0 }), ends({ stars: "4.5" }, { stars: null })]).toEqual([false, false]);
  });
});

describe("the tables that are tried", () => {
  const isTried = (table: string): boolean => fatesInTablesOf(run([added(table)]), run([removed(table)])).length > 0;

  it("are those that one request adds to, and the other changes", () => {
    const later = run([removed("posts"), added("posts"), removed("tags"), removed("cache/posts")]);
    expect(fatesInTablesOf(run([added("posts"), added("users")]), later)).toEqual([removed("posts")]);
    expect(fatesInTablesOf(run([{ ...added("posts"), isBookkeeping: true }]), later)).toEqual([]);
  });

  it("leave out those of proofs", () => {
    const proofs = ["password_resets", "PasswordReset", "authtoken_token", "django_session", "otp_codes", "EmailOtp"];
    expect(proofs.filter(isTried)).toEqual([]);
  });

  it.for(["presets", "footprints", "authors"])("include %s", (table) => {
    expect(isTried(table)).toBe(true);
  });
});

it("a row with no key is known by all that it held", () => {
  const like = (fan: string): boolean =>
    befalls(removed("likes", { post: 1, fan }), added("likes", { post: 1, fan: "a" }));
  expect([like("a"), like("b")]).toEqual([true, false]);
});

it.for([
  ["hides among many rows that are told as one", "offers", { id: 1, n: 1 }, 2, true],
  ["does not behind a single row", "offers", { id: 1, n: 1 }, 1, false],
  ["does not in another table", "bids", { id: 1, n: 1 }, 2, false],
  ["does not among equal rows with no key", "offers", { n: 1 }, 2, false],
] as const)("a second thing %s", ([, table, row, count, expected]) => {
  const effects = [removed("users"), { ...removed(table, row), count }];
  expect(mayHide(run(effects), [...OFFER, added("notes")])).toBe(expected);
});
