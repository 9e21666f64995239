/** A SQLite file is no server that a dependency could stand in for, so a run writes the project's own. */
import type { Folder } from "./clues.js";
import type { Hazard } from "./hazards.js";
import type { Store } from "./wiring.js";

const SETTINGS = /\.prisma$|^config\/database\.yml$/;

/** As Django, SQLAlchemy, Rails, Prisma, Knex, Sequelize and TypeORM choose it. */
const CHOICE =
  /\.backends\.sqlite3|["'`]sqlite(\+\w+)?:\/\/\/(?!:memory:)|\b(adapter|provider|client|dialect|type)\s*[:=]\s*["']?(better-)?sqlite3?\b/;

/** A variable, and then the SQLite address that stands in when it is unset. */
const FALLBACK = /\b([A-Z][A-Z\d_]*_UR[LI])["')\]]*\s*(?:,|or|\|\||\?\?)[\s\\(]*(?:default=)?f?["'`]sqlite/;

/** Beside a database that is ours, SQLite is as often for tests only, and so is only a warning. */
export function sqliteOf({ files, sources, read }: Folder, stores: Store[]): { hazards: Hazard[]; warnings: string[] } {
  const settings = files.filter((file) => SETTINGS.test(file)).map((file) => ({ file, text: read(file) ?? "" }));
  const { file, text = "" } = [...sources, ...settings].find((it) => CHOICE.test(it.text)) ?? {};
  if (!file) return { hazards: [], warnings: [] };
  const name = /[\w-]+\.sqlite3?(?=["']|$)(?<!backends\.sqlite3)|(?<=["'/])[\w-]+\.db(?=["'])/m.exec(text)?.[0];
  const place = `${name ?? "its file"} in the project`;
  if (stores.some(({ type, isWired }) => type !== "redis" && isWired)) {
    const warning = `${file} also names SQLite. Check that service.env makes the service choose the dependency, or runs write ${place}.`;
    return { hazards: [], warnings: [warning] };
  }
  const variable = FALLBACK.exec(text)?.[1];
  if (variable) {
    const warning = `${file} falls back to SQLite where ${variable} is unset, so runs write ${place}.`;
    const remedy = `Add the database that production uses under dependencies, as in \`db: { type: postgres }\`, and set ${variable} to \${{ db.url }} under service.env.`;
    return { hazards: [{ warning, remedy }], warnings: [] };
  }
  const warning = `${file} chooses SQLite, so runs write ${place}, and no drill can break that database.`;
  const remedy = `Have ${file} take the SQLite file's path from a variable, point that into \${{ tmp }} under service.env, and migrate it there.`;
  return { hazards: [{ warning, remedy }], warnings: [] };
}
