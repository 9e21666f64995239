import { UsageError } from "../../../core/errors.js";
import { suggest } from "../../../util/text.js";

/** By long name, with the short one where there is one. */
type Flags = Record<string, string>;

const WITH_VALUE: Flags = {
  ...{ request: "X", header: "H", url: "", user: "u", cookie: "b", "oauth2-bearer": "", range: "r" },
  ...{ data: "d", "data-raw": "", "data-ascii": "", "data-binary": "", "data-urlencode": "", json: "" },
  ...{ form: "F", "form-string": "", "upload-file": "T", "url-query": "", "request-target": "" },
  ...{ "user-agent": "A", referer: "e", "cookie-jar": "c", "unix-socket": "" },
  // The rest change nothing that a drill sends.
  ...{ output: "o", "write-out": "w", "dump-header": "D", "output-dir": "", stderr: "", trace: "", "trace-ascii": "" },
  ...{ "max-time": "m", "connect-timeout": "", retry: "", "retry-delay": "", "max-redirs": "", "limit-rate": "" },
  ...{ "retry-max-time": "", "max-filesize": "", "keepalive-time": "", "speed-limit": "Y", "speed-time": "y" },
  ...{ proxy: "x", noproxy: "", resolve: "", "connect-to": "", cacert: "", cert: "E", key: "", "proxy-user": "U" },
  ...{ capath: "", "cert-type": "", "key-type": "", ciphers: "", interface: "", proto: "", "tls-max": "" },
};

const SWITCHES: Flags = {
  ...{ get: "G", head: "I", location: "L", "location-trusted": "", globoff: "g", "path-as-is": "", compressed: "" },
  ...{ next: ":", version: "V", help: "h" },
  // The rest change nothing that a drill sends.
  ...{ silent: "s", "show-error": "S", verbose: "v", include: "i", insecure: "k", fail: "f", "fail-with-body": "" },
  ...{ "no-buffer": "N", "remote-name": "O", "remote-header-name": "J", "progress-bar": "#", basic: "", disable: "q" },
  ...{ "no-progress-meter": "", "http1.0": "0", "http1.1": "", http2: "", http3: "", ipv4: "4", ipv6: "6" },
  ...{ "retry-connrefused": "", "retry-all-errors": "", "fail-early": "", "create-dirs": "", "no-keepalive": "" },
  ...{ "tlsv1.2": "", "tlsv1.3": "", "ssl-no-revoke": "", "trace-time": "", "show-headers": "", raw: "" },
  ...{ "http2-prior-knowledge": "", "tcp-nodelay": "", parallel: "Z" },
};

const ALL = { ...WITH_VALUE, ...SWITCHES };

function longName(flag: string): string {
  const name = Object.keys(ALL).find((long) => flag === `--${long}` || flag === `-${ALL[long]}`);
  if (name) return name;
  const close = suggest(
    flag,
    Object.keys(ALL).map((long) => `--${long}`),
  );
  throw new UsageError(`The curl option ${flag} cannot be imported.`, {
    next: close.startsWith("Did") ? close : "Leave it out, and adjust the drill by hand.",
  });
}

/** Pairs of a long option and its value, in order. An address comes as `url`. */
export type Options = [name: string, value: string][];

function readFlags(words: string[]): Options {
  const rest = [...words];
  let flags: Options = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") return [...flags, ...rest.map((address): Options[0] => ["url", address])];
    if (!word.startsWith("-") || word === "-") {
      flags.push(["url", word]);
      continue;
    }
    // Short options may be joined to each other and to a value: -sSL, -XPOST.
    const [, flag = word, joined = ""] = /^(--[^=]*)=?(.*)$/s.exec(word) ?? /^(-.)(.*)$/s.exec(word) ?? [];
    const undone = flag.replace(/^--no-/, "");
    if (Object.hasOwn(SWITCHES, undone)) {
      flags = flags.filter(([name]) => name !== undone);
      continue;
    }
    const name = longName(flag);
    const value = name in WITH_VALUE ? joined || rest.shift() : "";
    if (value === undefined) throw new UsageError(`The curl option ${flag} needs a value.`);
    if (joined && name in SWITCHES) rest.unshift(`-${joined}`);
    flags.push([name, value]);
  }
  return flags;
}

/** The options in the words after `curl`: one list, and another for each `--next`. */
export function readOptions(words: string[]): Options[] {
  const groups: Options[] = [[]];
  for (const flag of readFlags(words)) {
    if (flag[0] === "next") groups.push([]);
    else groups.at(-1)?.push(flag);
  }
  return groups;
}

export function has(options: Options, ...names: string[]): boolean {
  return options.some(([name]) => names.includes(name));
}

/** Of an option that is given twice, the last counts. */
export function lastOf(options: Options, name: string): string | undefined {
  return options.findLast(([one]) => one === name)?.[1];
}
