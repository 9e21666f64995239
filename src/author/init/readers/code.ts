/** What the service's own code reads from its environment, and where it listens. */
import type { Source } from "../../routes/sources.js";
import { guess, type Reader, type Variable } from "../clues.js";
import { schemeOf } from "../stores.js";
import { envHelpersIn, type Read, readsIn } from "./env-reads.js";
import { fixedAddressesIn } from "./fixed-addresses.js";

/** Settings files that name variables as code does. */
const SETTINGS = /(^|\/)(application[\w-]*\.(properties|ya?ml)|config\/[\w-]+\.ya?ml)$/;

/** What follows the name where the code has a default: `|| "x"`, `, "x"`, `) { "x" }`, `string().default("x")`. */
const FALLBACK = /^(?:[\])]?\s*(?:\|\||\?\?|,|or|\{)?\s*(?:default\s*=\s*)?|[\w().]*\.default\()["'`](.*)/;

function variablesOf({ file, text }: Source, reads: Read[]): Variable[] {
  const named = reads.map(({ name, start, end }) => {
    const rest = text.slice(end, end + 80);
    return { name, scheme: schemeOf(text.startsWith("${", start) ? rest : (FALLBACK.exec(rest)?.[1] ?? "")) };
  });
  const destructured = [...text.matchAll(/\{([^{}]*)\}\s*=\s*process\.env\b/g)].flatMap(
    ([, names = ""]) => names.match(/\b[A-Z][A-Z\d_]*\b/g) ?? [],
  );
  // pydantic reads each field from the variable of its name, in any case. One that is made of others is left to them.
  const prefix = /env_prefix\s*=\s*["'](\w*)/.exec(text)?.[1] ?? "";
  const fields = /\(BaseSettings\)/.test(text) ? (text.match(/(?<=^ {4})\w+(?=: (?!.*= f["']))/gm) ?? []) : [];
  const others = [...destructured, ...fields.map((field) => (prefix + field).toUpperCase())].map((name) => ({ name }));
  return [...named, ...others].map((variable) => ({ ...variable, from: file, origin: "code" }));
}

function fixedPortOf({ text }: Source): number | undefined {
  const argument = /\.(?:listen|ListenAndServe|Run)\(\s*(?:\{\s*port:\s*|"[\w.]*:)?(\w+)/.exec(text)?.[1];
  if (!argument) return undefined;
  const digits = /^\d+$/.test(argument) ? argument : new RegExp(`\\b${argument}\\s*:?=\\s*(\\d+)`).exec(text)?.[1];
  return Number(digits) > 0 && Number(digits) < 65_536 ? Number(digits) : undefined;
}

export const readCode: Reader = ({ files, sources, read }) => {
  const settings = files.filter((file) => SETTINGS.test(file)).map((file) => ({ file, text: read(file) ?? "" }));
  const helpers = envHelpersIn(sources);
  const withReads = (source: Source): [Source, Read[]] => [source, readsIn(source, helpers)];
  const code = sources.map(withReads);
  const variables = [...code, ...settings.map(withReads)].flatMap(([source, reads]) => variablesOf(source, reads));
  const takesPort = variables.some(({ name }) => name === "PORT");
  // In code, `${NAME}` with no default is as often a constant.
  const required = settings.flatMap(({ file, text }) =>
    (text.match(/(?<=\$\{)[A-Z][A-Z\d_]*(?=\})/g) ?? []).map(
      (name): Variable => ({ name, from: file, origin: "code" }),
    ),
  );
  return {
    variables: [...variables, ...required],
    fixed: code.flatMap(([source, reads]) => fixedAddressesIn(source, reads)),
    port: takesPort ? [] : sources.flatMap((source) => guess(fixedPortOf(source), source.file)),
  };
};
