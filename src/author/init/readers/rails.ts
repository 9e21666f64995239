import { type Clues, guess, type Reader } from "../clues.js";
import { storesNamedIn } from "../stores.js";

const SETTINGS = "config/database.yml";

/** As in `database: <%= ENV["DB_NAME"] %>_development`. */
const SUFFIXED = /^\s*database:.*ENV[^"']*["'](\w+)["'].*%>([\w-]+)/m;

export const readRails: Reader = ({ read }): Partial<Clues> => {
  const production = (read("Gemfile") ?? "").replace(/^group :(development|test)\b[\s\S]*?^end/gm, "");
  const gems = [...production.matchAll(/^\s*gem ["']([\w-]+)/gm)].map(([, name = ""]) => name);
  const drivers = storesNamedIn(gems, "Gemfile");
  if (!gems.includes("rails")) return { drivers, packages: gems };
  const settings = read(SETTINGS) ?? "";
  const adapter = /^\s*adapter:\s*["']?(\w+)/m.exec(settings)?.[1] ?? "";
  const [, variable, suffix] = SUFFIXED.exec(settings) ?? [];
  const selected = storesNamedIn([adapter], SETTINGS);
  return {
    // `rails server` refuses to run twice in one folder.
    start: gems.includes("puma")
      ? guess("bundle exec puma -b tcp://127.0.0.1:$PORT", "Gemfile")
      : [
          {
            value: "bundle exec rails server -b 127.0.0.1 -p $PORT",
            from: "Gemfile",
            doubt: "its pid file lets only one run at a time, so set `jobs: 1`",
          },
        ],
    migrate: [{ value: "bundle exec rails db:migrate", fromEmpty: "bundle exec rails db:prepare", from: "Gemfile" }],
    drivers: [...selected, ...drivers],
    selected,
    packages: gems,
    // Rails lays this over what the file says.
    variables: selected.map(() => ({ name: "DATABASE_URL", from: SETTINGS, origin: "code", scheme: adapter })),
    warnings: variable
      ? [
          `${SETTINGS} adds ${suffix} to the name in ${variable}, and there is no such database. DATABASE_URL takes its place for the primary database only.`,
        ]
      : [],
  };
};
