/** A project with no `service.migrate` is migrated by its `setup`, which may not be fit to run on a database in use. */
import { UsageError } from "../../core/errors.js";
import { statementsIn } from "./boot.js";
import { type Deploy, migrate } from "./deploy.js";
import type { Setting } from "./setting.js";
import { bareName, type Statement } from "./statements.js";

export class SetUpCannotRerun extends UsageError {
  constructor({ branch: { config } }: Setting, reason: string, log?: string[]) {
    super(`\`setup\` cannot migrate a database in use: ${reason}.`, {
      at: config.service.at,
      next: "A seed that cannot run twice is why `service.migrate` exists. Set it to the command that only migrates, as a deploy runs it.",
      log,
    });
  }
}

function migratesBySetUp({ branch: { config } }: Setting): boolean {
  return !config.service.migrate && !!config.service.setup;
}

/** Whether running the base's own `setup` again can show that a seed is to blame. */
export function mayBlameSeed(setting: Setting): boolean {
  return migratesBySetUp(setting) && !setting.base.config.service.migrate;
}

/** After a failed deploy: throws if the base's own `setup` fails the second time too. */
export async function requireSecondSetUp(setting: Setting): Promise<void> {
  const { base, limit, oneByOne } = setting;
  if (!mayBlameSeed(setting)) return;
  const failure = await limit(() => base.stage.inWorld((world) => oneByOne(() => migrate(base.stage, world))));
  if (failure)
    throw new SetUpCannotRerun(setting, "on the base too, it fails when it is run a second time", failure.log);
}

function wipes({ words }: Statement, served: Set<string>, tables: string[]): boolean {
  const [verb, noun = ""] = words;
  if (verb === "dropdatabase" || (verb === "drop" && /^(schema|database|owned)$/.test(noun))) return true;
  const empties =
    verb === "truncate" || (verb === "drop" && noun === "table") || (verb === "delete" && !words.includes("where"));
  return empties && tables.some((table) => served.has(table) && words.includes(table));
}

/** Throws if `setup` begins by emptying the database, so that the migration would meet no row. */
export function requireNoWipe(setting: Setting, { log }: Deploy, served: Set<string>): void {
  const { fresh } = setting.base;
  if (!migratesBySetUp(setting)) return;
  const routine = new Set(statementsIn({ logs: fresh.logs.slice(0, -1) }).map(({ text }) => text));
  const tables = [...fresh.schemas.values()]
    .flat()
    .flatMap(({ kind, name }) => (kind === "table" ? bareName(name) : []));
  const wipe = log.statements.find((statement) => routine.has(statement.text) && wipes(statement, served, tables));
  if (wipe) throw new SetUpCannotRerun(setting, `it throws the data away, with \`${wipe.shape}\``);
}
