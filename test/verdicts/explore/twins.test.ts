/** Rivals that are in no drill: how they are written, and where they are held. */
import { describe, expect, test } from "vitest";
import { withNamesFilled } from "../../../src/explore/names-used.js";
import { planHolds } from "../../../src/explore/race/holds.js";
import { Oracle } from "../../../src/explore/race/oracle.js";
import { siblingOf } from "../../../src/explore/race/sibling.js";
import { safeguardCookies, sentAs } from "../../../src/explore/stranger/credentials.js";
import { changed, request, sql } from "../support.js";
import { inTurn } from "./race-support.js";

describe("the same request for a second thing", () => {
  const cart = request("POST /carts", { json: { shop: "${{ vars.shop }}" }, capture: { cart: "$.id" } });
  const order = request("POST /carts/${{ vars.cart }}/orders", { capture: { "order-no": "$.id" } });

  test("names what its makers capture anew, and shares the rest", () => {
    const json = { cart: "${{vars.cart}}", wallet: "${{ vars.wallet }}", note: "$${{ vars.cart }}", tip: 1 };
    expect(siblingOf(request("POST /orders/${{  vars.order-no }}/pay", { json }), [cart, order])).toStrictEqual({
      groundwork: [
        { ...cart, capture: { cartSibling: "$.id" } },
        { ...order, path: "/carts/${{ vars.cartSibling }}/orders", capture: { "order-noSibling": "$.id" } },
      ],
      step: request("POST /orders/${{  vars.order-noSibling }}/pay", {
        json: { ...json, cart: "${{vars.cartSibling}}" },
      }),
    });
  });

  test("is made from the first, where a maker captures the name that it sends", () => {
    const copy = request("POST /carts/${{ vars.cart }}/copy", { capture: { cart: "$.id" } });
    expect(siblingOf(order, [copy])?.groundwork).toMatchObject([{ path: copy.path }]);
  });

  test("cannot be had where the name is in an upload, or comes from an effect", () => {
    const multipart = { cart: "${{ vars.cart }}" };
    expect(siblingOf(request("POST /shops/${{ vars.shop }}", { multipart }), [cart])).toBeUndefined();
    const mailing = { ...order, capture: { id: "$.id", code: "effect:mail" } };
    expect(siblingOf(order, [cart, mailing])).toBeUndefined();
  });
});

describe("the same request by the stranger", () => {
  test("has the stranger's credentials, however the owner's were spelt", () => {
    const step = request("POST /a", { headers: { Authorization: "owner", Accept: "text/csv" } });
    expect(sentAs(step, { authorization: "stranger" })).toEqual({
      ...step,
      headers: { authorization: "stranger", accept: "text/csv" },
    });
  });

  test("needs the cookies that guard against forgery", () => {
    const cookie: [string, string] = ["cookie", "sid=1; csrftoken=2"];
    expect(safeguardCookies([["x-note", "xsrf=1"], cookie])).toEqual(["csrftoken"]);
  });

  test("has only the given names filled in", () => {
    const step = request("POST /a/${{ uuid }}/${{ vars.b }}", { json: { text: "$${{ uuid }}" } });
    expect(withNamesFilled(step, (name) => (name === "uuid" ? "${{ vars.c }}" : undefined))).toEqual({
      ...step,
      path: "/a/${{ vars.c }}/${{ vars.b }}",
    });
  });
});

describe("a twin is held", () => {
  const [USER, ITEM, WRITE] = ["SELECT * FROM users", "SELECT * FROM items", "UPDATE items SET n = 1"].map((text) =>
    sql(text),
  );

  /** The first changes row 1. */
  function holds(twin: string, { row = 2, status = 200, calls = [USER, ITEM, WRITE] } = {}): string[] {
    const runs = [1, row].map((id, first) =>
      inTurn(first, [changed("items", { n: 0 }, { id, n: 1 })], [[], 200, status], [calls, calls]),
    );
    const oracle = new Oracle(
      { steps: [request("PUT /a"), request("PUT /b")], sharesUuid: false, lead: 0, twin },
      runs,
    );
    return planHolds(oracle).map(({ side, call }) => `${side} ${call}`);
  }

  test("on one side only, where the two change one row", () => {
    expect(holds("stranger", { row: 1 })).toEqual(["0 UPDATE items"]);
    expect(holds("sibling", { row: 1 })).toEqual(["0 UPDATE items"]);
    expect(holds("fewer", { row: 1 })).toEqual(["1 UPDATE items"]);
  });

  test("before its last awaited read, where two users share no row", () => {
    expect(holds("stranger")).toEqual(["0 SELECT FROM items"]);
    expect(holds("stranger", { calls: [USER, { ...ITEM, isAwaited: false }, WRITE] })).toEqual(["0 SELECT FROM users"]);
  });

  test("not where one user's two things share no row, the stranger is refused, or nothing is read first", () => {
    expect(holds("sibling")).toEqual([]);
    expect(holds("stranger", { status: 403 })).toEqual([]);
    expect(holds("stranger", { calls: [WRITE, ITEM] })).toEqual([]);
  });
});
