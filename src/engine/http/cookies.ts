import type { CookieJar } from "tough-cookie";
import { type Answer, headerValues, type Request } from "../../model/exchange.js";

/** A caller's cookies. The library loads with the first of them. */
export class Cookies {
  #jar: CookieJar | undefined;

  copy(): Cookies {
    const copy = new Cookies();
    copy.#jar = this.#jar?.cloneSync();
    return copy;
  }

  async store(answer: Answer, url: string): Promise<void> {
    const cookies = answer.status === null ? [] : headerValues(answer.headers, "set-cookie");
    if (cookies.length === 0) return;
    const { CookieJar } = await import("tough-cookie");
    this.#jar ??= new CookieJar();
    for (const cookie of cookies) this.#jar.setCookieSync(cookie, url, { ignoreError: true });
  }

  /** A `cookie` header that the step sets itself is left as it is. */
  addTo(request: Request, url: string): Request {
    const cookie = this.#jar?.getCookieStringSync(url);
    if (!cookie || headerValues(request.headers, "cookie").length > 0) return request;
    return { ...request, headers: [...request.headers, ["cookie", cookie]] };
  }

  valueOf(name: string): string | undefined {
    return this.#jar?.serializeSync()?.cookies.find(({ key }) => key === name)?.value;
  }
}
