/** Which of a source's requests are for the service. */
import { type Span, UsageError } from "../../core/errors.js";
import { groupBy } from "../../util/group.js";
import { plural, suggest } from "../../util/text.js";

/** One spelling for an origin, whichever name it gives this machine. */
function fold(origin: string): string {
  return origin.replace(/(^|\/\/)(127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?=:|$)/, "$1localhost").replace(/\/$/, "");
}

/** The requests to one origin: the one asked for, or else the first of those that got the most. */
export function chooseOrigin<Request extends { origin: string }>(
  all: Request[],
  asked: string | undefined,
  at: Span | undefined,
): { requests: Request[]; notes: string[] } {
  const ranked = [...groupBy(all, ({ origin }) => fold(origin))].sort(([, a], [, b]) => b.length - a.length);
  const wanted = asked && fold(asked.toLowerCase());
  const chosen = ranked.find(([origin]) => !wanted || [origin, origin.replace(/^\w+:\/\//, "")].includes(wanted));
  if (!chosen) {
    const next =
      asked &&
      suggest(
        asked,
        ranked.map(([, [{ origin }]]) => origin),
      );
    throw new UsageError(`There is no request to ${asked ?? "an API"}.`, { at, next });
  }
  const notes = ranked
    .filter((other) => other !== chosen)
    .map(
      ([, others]) =>
        `Left out ${plural(others.length, "request")} to ${others[0].origin}. Use --origin to take those.`,
    );
  return { requests: chosen[1], notes };
}

export function noteIncidental(count: number): string[] {
  if (count === 0) return [];
  return [`Left out ${plural(count, "request")} for scripts, styles, images, fonts, preflights or what is not HTTP.`];
}
