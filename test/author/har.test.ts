/** What a HAR file holds in places that browsers do not use. `import.test.ts` has whole visits. */
import { expect, it } from "vitest";
import { harCalls } from "../../src/author/import/har.js";

const read = (request) =>
  harCalls("a.har", { log: { entries: [{ request: { method: "POST", url: "http://a/it", ...request } }] } });
const pairs = (all) => Object.entries(all).map(([name, value]) => ({ name, value }));

it("sends the query, the cookies and the login that stand only beside the address and the headers", async () => {
  const request = {
    url: "http://me:pw@a/it?a=1",
    queryString: pairs({ a: "1", b: "x y" }),
    cookies: pairs({ c: "3" }),
  };
  const [call] = (await read(request)).calls;
  expect(call.path).toBe("/it?a=1&b=x+y");
  expect(Object.fromEntries(call.headers)).toEqual({ host: "a", cookie: "c=3", authorization: "Basic bWU6cHc=" });
});

it("sends nothing twice", async () => {
  const [call] = (
    await read({
      url: "http://a/it?f%5Ba%5D=1&g%5Ba%5D=2",
      queryString: pairs({ "f%5Ba%5D": "1", "g[a]": "2" }),
      headers: pairs({ Cookie: "c=3" }),
      cookies: pairs({ c: "3" }),
    })
  ).calls;
  expect(call.path).toBe("/it?f%5Ba%5D=1&g%5Ba%5D=2");
  expect(call.headers.slice(1)).toEqual([["cookie", "c=3"]]);
});

it.each([
  [{ bodySize: 55 }, "lacks the body of POST /it"],
  [{ postData: { mimeType: "image/png", text: "\uFFFDPNG" } }, "lost the bytes that are not text"],
])("says that the body of %j is not whole", async (request, note) => {
  expect((await read(request)).notes).toEqual([expect.stringContaining(note)]);
});
