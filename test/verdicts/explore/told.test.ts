import { expect, test } from "vitest";
import { askedToWait, errorsIn, isStillDown, toldBy } from "../../../src/explore/told.js";
import { added, answer, RESET, redirect, run } from "../support.js";

const baseline = (once: unknown[], twice: unknown[] = []) => ({
  once: once.map((got) => run([added("orders")], got)),
  twice: twice.map((got) => run([], got)),
});
const ok = (json: unknown) => answer(200, json);

test.each([
  ["no answer", [answer(200)], RESET, "failure"],
  ["a success, where there never is an answer", [RESET], answer(200), "failure"],
  ["another refusal", [answer(409)], answer(500), "failure"],
  ["a redirect in place of a refusal", [answer(403)], redirect("/login"), "failure"],
  ["a redirect in place of a page", [answer(200)], redirect("/"), "failure"],
  ["a 207 for once", [answer(200)], answer(207), "deferred"],
  ["a 207 as ever", [answer(207)], answer(207), "success"],
  ["a 202 as ever", [answer(202)], answer(202), "success"],
  ["a batch that fails whole", [ok([{}, {}])], answer(500, [{ error: "no" }, {}]), "failure"],
  ["a batch that succeeds whole", [ok([{}, {}])], ok([{}, {}]), "success"],
  ["a batch with its usual error", [ok([{ error: "no" }, {}])], ok([{ error: "no" }, {}]), "success"],
  ["as many errors as some clean answer has", [ok({}), ok({ error: "no" })], ok({ error: "no" }), "success"],
  ["another state", [ok({ job: { status: "sent" } })], ok({ job: { status: "queued" } }), "qualified"],
  ["one of two flags turned", [ok({ a: true, b: true })], ok({ a: true, b: false }), "qualified"],
  ["a new warning", [ok({})], ok({ mailWarning: "late" }), "qualified"],
  ["a state that some clean answer has", [ok({ state: "a" }), ok({ state: "b" })], ok({ state: "b" }), "success"],
  [
    "another text that is no state",
    [ok({ statement: "a", estate: "a" })],
    ok({ statement: "b", estate: "b" }),
    "success",
  ],
  ["another number under a state's name", [ok({ result: 1 })], ok({ result: 2 }), "success"],
  ["the same place on another host", [redirect("/a")], redirect("https://example.com/a"), "success"],
  ["another flash", [redirect("/", "f=ok"), redirect("/", "f=ok")], redirect("/", "f=no"), "qualified"],
  [
    "a signed flash of another length",
    [redirect("/", "f=a"), redirect("/", "f=b")],
    redirect("/", "f=cc"),
    "qualified",
  ],
  ["a signed flash of the same length", [redirect("/", "f=a"), redirect("/", "f=b")], redirect("/", "f=c"), "success"],
  ["a cookie that is never alike", [redirect("/", "f=a"), redirect("/", "f=bb")], redirect("/", "f=ccc"), "success"],
  ["a cookie with another lifetime", [redirect("/", "f=a; Max-Age=1")], redirect("/", "f=a; Max-Age=20"), "success"],
])("what a caller makes of %s", (_, usual, got, told) => {
  expect(toldBy(got, baseline(usual))).toBe(told);
});

test.each([
  [{ success: false }, 1],
  [{ status: "failed" }, 1],
  [{ error: "a", errors: ["b"] }, 2],
  [{ a: { b: { c: { error: "deep" } } } }, 1],
  [{ a: { b: { c: { d: { error: "too deep" } } } } }, 0],
  [{ errors: [], error: {}, failed: 0, err: "" }, 0],
  [{ ok: { now: false }, okay: false, book: false }, 0],
  [{ post: { title: "sorry" } }, 0],
  [{ terror: "a", errand: "b" }, 0],
])("%j speaks of %i errors", (json, count) => {
  expect(errorsIn({ json })).toBe(count);
});

test.each([
  ["a new 500", answer(500), [], undefined, true],
  ["no answer", RESET, [], undefined, true],
  ["a refusal", answer(499), [], undefined, false],
  ["the 500 of any second send", answer(500), [answer(500)], run([added("orders")]), false],
  ["that 500, though nothing was written", answer(500), [answer(500)], run([]), true],
])("whether the service is still down after %s", (_, got, twice, reading, isDown) => {
  expect(isStillDown(got, baseline([answer(201)], twice), reading)).toBe(isDown);
});

test("a request that never writes may fail as its second send does", () => {
  expect(isStillDown(answer(500), { once: [run([])], twice: [run([], answer(500))] }, run([]))).toBe(false);
});

const later = (status: number, after = "3") => answer(status, "", [["retry-after", after]]);

test.each([
  [later(503), 3000],
  [later(503, "soon"), 0],
  [later(429), 0],
  [later(202), 0],
  [RESET, 0],
])("only an unusual failure is waited out: %#", (got, ms) => {
  expect(askedToWait(got, baseline([answer(201)], [answer(201), answer(429)]))).toBe(ms);
});
