import { parse } from "dotenv";
import type { Reader, Variable } from "../clues.js";
import { schemeOf } from "../stores.js";

const ENV_FILE = /^(\.env([.-][\w.-]+)?|env[.-](example|sample)([.-][\w-]+)?|\.?[\w-]+\.env)$/;
const EXAMPLE = /example|sample|template|dist/;

/** Examples that are alternatives, as `env-example-mongo` and `env-example-postgres` are. */
const VARIANT = /^\.?env[.-](example|sample)[.-]/;

/** A developer's own files give names and URL schemes only: their values never leave this function. */
export const readEnvFiles: Reader = ({ files, read }) => {
  const variants = files.filter((file) => VARIANT.test(file));
  const chosen = variants.find((file) => /=\W*(postgres|mysql)/.test(read(file) ?? "")) ?? variants[0];
  const others = variants.filter((file) => file !== chosen);
  const variables = files
    .filter((file) => ENV_FILE.test(file.replace(/.*\//, "")) && !others.includes(file))
    .flatMap((from) =>
      Object.entries(parse(read(from) ?? "")).map(([name, value]): Variable => {
        const variable = { name, from, scheme: schemeOf(value) };
        const isExample = EXAMPLE.test(from.replace(/.*\//, ""));
        return isExample ? { ...variable, origin: "example", example: value } : { ...variable, origin: "local" };
      }),
    );
  return { variables, warnings: others.length > 0 ? [`${chosen} was read, and not ${others.join(", ")}.`] : [] };
};
