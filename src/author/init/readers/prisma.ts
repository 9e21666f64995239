import { posix } from "node:path";
import { mergeClues, type Reader, type Variable } from "../clues.js";
import { storesNamedIn } from "../stores.js";

export const readPrisma: Reader = ({ files, read }) =>
  mergeClues(
    files
      .filter((file) => file.endsWith(".prisma"))
      .map((from) => {
        const source = /^\s*datasource\s+\w+\s*\{([^}]*)/m.exec(read(from) ?? "")?.[1]?.replace(/^\s*\/\/.*/gm, "");
        if (source === undefined) return {};
        const scheme = /provider\s*=\s*"(\w+)"/.exec(source)?.[1] ?? "";
        const migrations = posix.join(posix.dirname(from), "migrations/");
        const hasMigrations = files.some((file) => file.startsWith(migrations));
        const value = `npx --no prisma ${hasMigrations ? "migrate deploy" : "db push"}`;
        return {
          drivers: storesNamedIn([scheme], from),
          migrate: [{ value, from, fromEmpty: hasMigrations ? undefined : value }],
          variables: [...source.matchAll(/\b(?:url|directUrl)\s*=\s*env\("(\w+)"\)/g)].map(
            ([, name = ""]): Variable => ({ name, from, origin: "code", scheme }),
          ),
        };
      }),
  );
