import { parse } from "dotenv";
import type { Reader, Variable } from "../clues.js";
import { schemeOf } from "../stores.js";

const ENV_FILE = /^(\.env([.-][\w.-]+)?|env\.(example|sample)|[\w-]+\.env)$/;
const EXAMPLE = /example|sample|template|dist/;

/** A developer's own files give names and URL schemes only: their values never leave this function. */
export const readEnvFiles: Reader = ({ files, read }) => ({
  variables: files
    .filter((file) => ENV_FILE.test(file.replace(/.*\//, "")))
    .flatMap((from) =>
      Object.entries(parse(read(from) ?? "")).map(([name, value]): Variable => {
        const variable = { name, from, scheme: schemeOf(value) };
        const isExample = EXAMPLE.test(from.replace(/.*\//, ""));
        return isExample ? { ...variable, origin: "example", example: value } : { ...variable, origin: "local" };
      }),
    ),
});
