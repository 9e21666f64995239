/** From an address as curl takes it to the host and the target that it asks for. */
import { unescape as percentDecode } from "node:querystring";
import { UsageError } from "../../../core/errors.js";
import { hasMark, showMarks, splitAtMarks } from "../../marks.js";

export interface Address {
  scheme: string;
  login?: string;
  /** With the port. */
  host: string;
  /** With the query. */
  target: string;
}

/** The scheme, the login, the host, and the path with its query. */
const ADDRESS = /^(?:(\w+):\/\/|(data|blob|about):)?(?:([^/?#]*)@)?([^/?#]*)([^#]*)/;

/** An escaped bracket, a set such as `{a,b}`, or a range such as `[1-9]`, `[01-20:2]` or `[a-c]`. */
const GLOB = /\\([[\]{}])|(?<!\{)\{([^{}]+)\}|\[(\d+|[a-z]|[A-Z])-(\d+|[a-z]|[A-Z])(?::([1-9]\d*))?\]/g;

const MAX_ADDRESSES = 1000;

function choicesOf([whole, escaped, set, from = "", to = "", step = "1"]: RegExpExecArray): string[] {
  if (escaped) return [escaped];
  if (set) return set.split(",");
  const isNumeric = /\d/.test(from);
  const [first = 0, last = 0] = [from, to].map((end) => (isNumeric ? Number(end) : end.charCodeAt(0)));
  if (!(first <= last)) return [whole];
  const length = Math.min(Math.floor((last - first) / Number(step)) + 1, MAX_ADDRESSES + 1);
  return Array.from({ length }, (_, index) => first + index * Number(step)).map((one) =>
    isNumeric ? String(one).padStart(from.length, "0") : String.fromCharCode(one),
  );
}

/** The addresses that a pattern stands for. Brackets that curl would refuse, as in `?filter[name]=x`, stay as text. */
export function expandGlobs(pattern: string): string[] {
  let [addresses, end] = [[""], 0];
  for (const glob of pattern.matchAll(GLOB)) {
    const [between, choices] = [pattern.slice(end, glob.index), choicesOf(glob)];
    if (addresses.length * choices.length > MAX_ADDRESSES) {
      throw new UsageError(`The address stands for more than ${MAX_ADDRESSES} requests.`, {
        next: "Narrow it, or add --globoff if its brackets are plain text.",
      });
    }
    addresses = addresses.flatMap((start) => choices.map((choice) => start + between + choice));
    end = glob.index + glob[0].length;
  }
  return addresses.map((start) => start + pattern.slice(end));
}

/** Tells an address from a word of a value that lost its quotes. */
export function looksLikeAddress(word: string): boolean {
  return /^(\w+:\/\/|localhost\b|[\w.-]+(:\d+|\/))/.test(word) || hasMark(word);
}

/** A variable at the start, as in `$API/orders`, may hold a path as well as a host. */
function withBase(address: string, remark: (text: string) => void): string {
  const [first] = splitAtMarks(address);
  if (typeof first !== "object") return address;
  const base = first.name && !first.maker ? process.env[first.name] : undefined;
  if (base) return address.replace(/^\w+?z/, () => base);
  const name = showMarks(/^\w+?z/.exec(address)?.[0] ?? "");
  remark(`${name} was taken for a host alone. If it holds a path too, add that to the steps.`);
  return address;
}

export function readAddress(address: string, remark: (text: string) => void): Address {
  const [, scheme, other, login, host = "", target = ""] = ADDRESS.exec(withBase(address, remark)) ?? [];
  return {
    scheme: (scheme ?? other ?? "http").toLowerCase(),
    login: login && percentDecode(login),
    host: showMarks(host).toLowerCase(),
    target: `/${target.replace(/^\//, "")}`,
  };
}

export function withoutDotSegments(target: string): string {
  const [, path = "", query = ""] = /^\/([^?]*)(.*)$/s.exec(target) ?? [];
  const kept: string[] = [];
  for (const segment of path.replace(/(^|\/)\.\.?$/, "$&/").split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  return `/${kept.join("/")}${query}`;
}
