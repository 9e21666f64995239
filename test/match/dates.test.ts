import { createHash } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { doubtsAbout } from "../../src/match/noise/dates/doubts.js";
import { zoneOrLocaleHint } from "../../src/match/noise/dates/hint.js";
import type { RequestStep } from "../../src/model/drill.js";
import type { Json } from "../../src/util/json.js";
import { any, compare, json, NOW, raw, record, type Setting } from "./support.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const [NUMBER, STAMP] = [any("number"), any("datestamp")];

vi.stubEnv("TZ", "UTC");

type Spell = (date: Date) => string;

const intl =
  (locale: string, options: Intl.DateTimeFormatOptions = {}): Spell =>
  (date) =>
    date.toLocaleString(locale, options);

/** As C's strftime, with `%o` for an ordinal day and `%~` for a percent sign. */
const strftime =
  (format: string): Spell =>
  (date) => {
    const [Y = "", m, d, H, M, S] = date.toISOString().split(/\D/);
    const name = (options) => intl("en", options)(date);
    const suffix = { one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(+d)];
    const fields = {
      ...{ Y, m, d, H, M, S, y: Y.slice(2), e: String(+d).padStart(2), o: `${+d}${suffix ?? "th"}`, "~": "%" },
      ...{ n: +m, j: +d, l: +H % 12 || 12, p: +H < 12 ? "AM" : "PM", P: +H < 12 ? "a.m." : "p.m." },
      ...{ a: name({ weekday: "short" }), A: name({ weekday: "long" }), b: name({ month: "short" }) },
      ...{ B: name({ month: "long" }), C: name({ month: "short" }).toUpperCase() },
    };
    return format.replace(/%(.)/g, (_, letter) => fields[letter]);
  };

const FORMATS = `
%Y-%m-%d | %Y/%m/%d | %Y.%m.%d | %Y_%m_%d | %Y-%n-%j | %m/%d/%Y | %d/%m/%Y | %d.%m.%Y | %d-%m-%Y | %m/%d/%y | %d.%m.%y
%Y%m%d | %d%m%Y | INV-%Y%m%d-001 | ORD%Y%m%d0001 | %Y%m%d%H%M%S | %Y%m%dT%H%M%SZ | backup_%Y%m%d_%H%M.tar | %Y-%m-%d_%H-%M-%S
%Y-%m-%d %H:%M:%S +0000 | %Y-%m-%d %H:%M:%S.123456 +0000 UTC | %Y-%m-%dT%H:%MZ[UTC] | %Y/%m/%d %H:%M:%S | %Y-%m-%d %l:%M %p
%a %b %e %H:%M:%S %Y | %a %b %d %H:%M:%S UTC %Y | %a, %d %b %Y %H:%M:%S +0000 | %A, %d-%b-%y %H:%M:%S UTC | %d %b %y %H:%M UTC
%d/%b/%Y:%H:%M:%S +0000 | %d-%C-%y | %d%C%Y | %Y-%b-%d | %b %e %H:%M | %B %j | %j %B | %A, %B %o, %Y | %o of %B %Y
%b. %j, %Y, %l:%M %P | %B %j, %Y at %l:%M %p | %l:%M %p | datetime.date(%Y, %n, %j) | © 2019–%Y
uploads/%Y/%m/%d/a.png | %m&#x2F;%d&#x2F;%Y | %m\\/%d\\/%Y | <td>%j&nbsp;%B&nbsp;%Y</td>
?k=AKID%~2F%Y%m%d%~2Feu-west-1%~2Fs3 | ?on=%m%~2F%d%~2F%Y | ?at=%Y-%m-%dT%H%~3A%M%~3A%S.000Z | ?on=%B+%j%~2C+%Y | ?on=due%~20%j%~20%b%~20%Y`
  .trim()
  .split(/ \| |\n/);

const SPELLINGS: [string, Spell][] = [
  ...FORMATS.map((format): [string, Spell] => [format, strftime(format)]),
  ...["toString", "toDateString", "toUTCString", "toLocaleString"].map((name): [string, Spell] => [
    name,
    (date) => date[name](),
  ]),
  ...["en-US", "en-GB", "de", "fr", "es", "it", "pt-BR", "nl"].flatMap((locale) =>
    (["short", "medium", "long", "full"] as const).map((dateStyle): [string, Spell] => [
      `${locale} ${dateStyle}`,
      intl(locale, { dateStyle }),
    ]),
  ),
  ["ja", intl("ja", { dateStyle: "long" })],
  ["ko", intl("ko", { dateStyle: "medium" })],
];

function pinned(value: Json, setting?: Setting, second = value) {
  const { recorded, flaky } = record(json(value), json(second), setting);
  expect(flaky).toEqual([]);
  return recorded.json;
}

function doubts(value: Json, written: Partial<RequestStep> = {}) {
  const step: RequestStep = { kind: "request", at: { file: "a" }, method: "GET", path: "/", ...written };
  const { recorded } = record(json(value), json(value), step);
  return doubtsAbout({ step, responses: [json(value), json(value)], recorded, requests: [step] }, NOW);
}

describe.each(SPELLINGS)("%s", (_, spell) => {
  const page = (time: number, before = "Paid 12", after = "5 items") =>
    raw(`${before}; ${spell(new Date(time))}; ${after}`);
  const { recorded } = record(page(NOW), page(NOW + 1000));
  const fits = (response) => compare({ recorded }, response).differences.length === 0;

  test("today passes on every day of the next year, and the text around it is pinned", () => {
    expect(recorded.text).not.toContain("any.string");
    const times = Array.from({ length: 53 }, (_, i) => NOW + DAY + i * (8 * DAY + HOUR + 61_000));
    expect(times.filter((time) => !fits(page(time))).map((time) => page(time).body.text)).toEqual([]);
    expect([page(NOW, "Paid 13"), page(NOW, "Paid 12", "6 items")].map(fits)).toEqual([false, false]);
    expect(fits(raw("Paid 12; Invalid Date; 5 items"))).toBe(false);
  });

  test("a fixed date is pinned", () => {
    const fixed = page(Date.parse("2021-06-17T15:41:07Z"));
    expect(record(fixed, fixed).recorded.text).toBe(fixed.body.text);
  });
});

describe("masks the date and no more", () => {
  test.each<[Json, Json, Setting?]>([
    ["INV-20300102-0001", `INV-${STAMP}-0001`],
    ["ORD203001020001", `ORD${STAMP}0001`],
    ["20300102", STAMP],
    ["1/2/2030 09:00-17:00", `${NUMBER}/${NUMBER}/${NUMBER} 09:00-17:00`],
    ["from 2001-01-02 to 2030-01-02", `from 2001-01-02 to ${any("timestamp")}`],
    ["2030-01-02 03:04:05 POST /a", `${any("timestamp")} POST /a`],
    [
      { dueDate: 20300102, views: 20300102 },
      { dueDate: NUMBER, views: 20300102 },
    ],
    [
      [2030, 1, 2],
      [NUMBER, NUMBER, NUMBER],
    ],
    [
      { year: 2030, month: 1, day: 2, total: 2 },
      { year: NUMBER, month: NUMBER, day: NUMBER, total: 2 },
    ],
  ])("%j", (value, pattern) => expect(pinned(value)).toEqual(pattern));

  test("beside a random name", () => {
    expect(pinned("up/2030/01/02/a8f3k.png", {}, "up/2030/01/02/9xk2m.png")).toBe(
      `up/${NUMBER}/${NUMBER}/${NUMBER}/${any("string")}.png`,
    );
  });

  test("in a header", () => {
    const moved = raw("", [["location", "/f?c=K%2F20300102%2Fs3&d=20300102T030405Z&ttl=900"]]);
    expect(record(moved, moved).recorded.headers).toEqual({
      location: `/f?c=K%2F${STAMP}%2Fs3&d=${STAMP}T${NUMBER}Z&ttl=900`,
    });
  });

  test("today in the local zone, as well as in UTC", () => {
    vi.stubEnv("TZ", "America/Los_Angeles");
    onTestFinished(() => void vi.stubEnv("TZ", "UTC"));
    expect(pinned(["20300101", "20300102", "20300103"])).toEqual([STAMP, STAMP, "20300103"]);
  });
});

test.each<Json>([
  "Jan 2, 2021",
  "2 January 1930",
  "02-JAN-21",
  "Wed Jan  2 03:04:05 2019",
  "10.1.2.30",
  "1.2.30.4",
  "v2030.1.2",
  "1.0.20300102",
  "120300102",
  "2030010299",
  "$20300102",
  "20300102.50",
  "c0ffee20300102abc",
  "1/2 cup",
  "300102",
  "opens at 03:00",
  "Janet 2",
  { list: [2021, 1, 2], born: { year: 2021, month: 1, day: 2 }, sizes: [1, 2, 30] },
])("pins what only looks like today: %j", (value) => expect(pinned(value)).toEqual(value));

describe("a signed URL that both runs agree on", () => {
  const signature = (time: number) => createHash("sha256").update(String(time)).digest("hex");
  const spell = (format: string, time: number) => strftime(format)(new Date(time));
  const fits = (recorded, text: string) => compare({ recorded }, raw(text)).differences.length === 0;

  test.each<[string, (time: number) => string]>([
    ["S3", (at) => spell(`/a?X-Amz-Date=%Y%m%dT%H0000Z&ttl=900&X-Amz-Signature=${signature(at)}`, at)],
    ["in HTML", (at) => spell(`<a href="/a?d=%Y%m%d&amp;X-Goog-Signature=${signature(at)}&amp;ttl=900">a</a>`, at)],
    ["Azure", (at) => `${spell("/a?se=%Y-%m-%dT%H%~3A00%~3A00Z", at)}&sig=${signature(at)}%2B%3D&ttl=900`],
    ["CloudFront", (at) => `/a?Expires=${Math.ceil(at / HOUR) * 3600}&Signature=${signature(at)}~_&ttl=900`],
  ])("passes on another day, with the rest of it pinned: %s", (_, url) => {
    const { recorded } = record(raw(url(NOW)), raw(url(NOW)));
    const later = url(NOW + DAY + 2 * HOUR);
    const changed = [later.replace("ttl=900", "ttl=901"), later.replace(/sig\w*=/i, "other=")];
    expect([later, ...changed].map((text) => fits(recorded, text))).toEqual([true, false, false]);
  });

  test("keeps its signature if no time in it moves", () => {
    const url = `/a?d=20210304&sig=${signature(0)}`;
    expect(pinned(`${url} on 2030-01-02`)).toBe(`${url} on ${any("timestamp")}`);
  });
});

describe("a date that is counted from today", () => {
  const DUE = "2030-02-01";
  test("is masked where the exchange gives the count", () => {
    expect(pinned({ terms: "net 30", due: DUE })).toMatchObject({ due: any("timestamp") });
    expect(pinned({ due: DUE }, { path: "/trial?days=30" })).toEqual({ due: any("timestamp") });
    expect(pinned({ terms: "net 14", due: DUE })).toMatchObject({ due: DUE });
  });

  test("is masked where its time of day is the present one", () => {
    expect(pinned(`${DUE} 03:04`)).toBe(any("timestamp"));
    expect(pinned(`${DUE} 11:04`)).toBe(`${DUE} 11:04`);
    const answer = (second: number) => ({
      until: `2030-03-09T03:04:0${second}Z`,
      day: "09.03.2030",
      other: "10.03.2030",
    });
    expect(pinned(answer(5), {}, answer(6))).toEqual({
      until: any("instant"),
      day: `${NUMBER}.${NUMBER}.${NUMBER}`,
      other: "10.03.2030",
    });
  });

  test("is not one that the request named", () => {
    expect(pinned("Jan 3, 2030", { path: "/slots?on=2030-01-03" })).toBe("Jan 3, 2030");
  });
});

describe("what cannot be told gets a note", () => {
  test.each<[Json, string]>([
    ["due 2030-02-01", "2030-02-01"],
    ["until January 2, 2031", "January 2, 2031"],
    [{ views: 20300102 }, "20300102"],
    [{ "2030-01-02": 3 }, "2030-01-02"],
    ["see INV-2030-001.", "INV-2030-001"],
    ["2030-01", "2030-01"],
    ["on 1/2", "1/2"],
    ["Wednesday", "Wednesday"],
  ])("pinned: %j", (value, text) => expect(doubts(value)).toEqual({ pinned: [text], masked: [] }));

  test.each(["2030-01-03", "Jan 2"])("masked: %s", (text) =>
    expect(doubts(text)).toEqual({ pinned: [], masked: [text] }),
  );

  test("and nothing else does", () => {
    const answer = { today: "1/2/2030", born: "2001-02-03", far: "2030-09-17", n: 12030, sent: "Feb 1, 2030" };
    expect(doubts(answer, { json: { on: "2030-02-01" } })).toEqual({ pinned: [], masked: [] });
  });
});

test.each<[string, string, string | undefined]>([
  ['"2020-01-01T00:00:00.000Z"', '"2019-12-31T15:00:00.000Z"', "TZ"],
  ['"2020-01-01T00:00:00+00:00"', '"2020-01-01T00:00:00+05:30"', "TZ"],
  ['"1/1/2020"', '"12/31/2019"', "TZ"],
  ['"at 9:00 AM"', '"at 2:30 PM"', "TZ"],
  ['"12/31/2019"', '"31.12.2019"', "LC_ALL"],
  [`"${NUMBER}/${NUMBER}/${NUMBER}"`, '"31.12.2019"', "LC_ALL"],
  ['"1,234.5"', '"1.234,5"', "LC_ALL"],
  ['"2020-01-01"', '"2020-03-01"', undefined],
  ['"2020-01-01T00:00:00Z"', '"2020-01-01T00:00:07Z"', undefined],
  [`"paid ${NUMBER}/${NUMBER}/${NUMBER}"`, '"due 1/2/2030"', undefined],
  ['"12.5"', '"1.25"', undefined],
  ["[1,2]", "[1.2]", undefined],
])("%s against %s points at %s", (wanted, got, variable) => {
  expect(zoneOrLocaleHint(wanted, got)?.match(/TZ|LC_ALL/)?.[0]).toBe(variable);
});

test.each([
  ["Jan 2, 2030", "undefined 2, 2030"],
  ["due Jan 2, 2030", "due never, not Jan 2, 2030"],
  ["Wed, 2 Jan 2030", "Wed, NaN Jan 2030"],
  ["INV-20300102-1", "INV-5-1"],
  ["1/2/2030, 3:04 AM", "1/2/2030, 3:04 AM (late)"],
])("a field's placeholder takes only its kind: %s is not %s", (today, wrong) => {
  const { recorded } = record(raw(today), raw(today));
  expect(compare({ recorded }, raw(wrong)).differences).toHaveLength(1);
});
