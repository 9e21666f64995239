/** `--upgrade`: the deploy of the branch over a release. */
import { InconclusiveError, StartError } from "../../core/errors.js";
import type { UpgradeTask } from "../../model/task.js";
import type { UpgradeFindings, UpgradeObservation } from "../../model/upgrade.js";
import { createLimiter, type Limiter, settleAll } from "../../util/limiter.js";
import { withCheckout } from "../../world/checkout/checkout.js";
import { runInstall } from "../../world/checkout/install.js";
import { Stage, type Staging } from "../../world/stage.js";
import { boot, SetUpLog } from "./boot.js";
import { ChangedFiles } from "./changed-files.js";
import { compareDeploy, NOTHING_FOUND } from "./compare.js";
import { bootsAlike, isHinted, isMigrateIdle, migratesApart } from "./has-migration.js";
import { SetUpCannotRerun } from "./rerun.js";
import type { Setting, Side } from "./setting.js";

export interface Rehearsal {
  /** The branch's, with what its `setup` sent. */
  stage: Stage;
  setUp: SetUpLog;
  limit: Limiter;
  /** Settles once the branch's own drills have run. */
  drillsDone: Promise<unknown>;
}

async function sideOf(stage: Stage, setUp: SetUpLog, limit: Limiter): Promise<Side> {
  const fresh = await limit(() => stage.inWorld((world) => boot(stage, world, setUp)));
  return { stage, config: stage.shared.project.config, fresh };
}

/** Nothing, if the branch has no migration. */
async function judge(setting: Setting): Promise<UpgradeFindings | undefined> {
  const isAlike = bootsAlike(setting);
  const mayMigrate = !isAlike || isHinted(setting);
  if (!mayMigrate && !migratesApart(setting)) return undefined;
  const { newMigrations } = new ChangedFiles(setting.task.release, setting.branch.stage.shared.project);
  // A tool may dump the schema into the project, and `setup` may build anew what other worlds are starting from.
  return setting.branch.stage.inCopy(async (stage) => {
    const inCopy = { ...setting, branch: { ...setting.branch, stage } };
    if (!mayMigrate && (await isMigrateIdle(inCopy))) return undefined;
    return compareDeploy(inCopy, newMigrations).catch((error: unknown) => {
      if (isAlike && newMigrations.length === 0 && error instanceof SetUpCannotRerun) return undefined;
      throw error;
    });
  });
}

function ofTheBase(error: unknown, { release }: UpgradeTask): never {
  if (!(error instanceof StartError)) throw error;
  throw new InconclusiveError(`The code of ${release.ref} does not run from a checkout of its own. ${error.message}`, {
    log: error.details.log,
    next: "It has git's files, and the work tree's packages unless `service.install` is set. Set that to a command which installs and builds it, such as `npm ci && npm run build`.",
  });
}

async function rehearse(task: UpgradeTask, rehearsal: Rehearsal): Promise<UpgradeFindings | undefined> {
  const { stage, drillsDone } = rehearsal;
  const { release } = task;
  const { project, signal } = stage.shared;
  const old = release.project.config;
  if (release.changed.length === 0) return undefined;
  if (stage.capacity === 1 || old.service.port) await drillsDone;
  const branchSide = sideOf(stage, rehearsal.setUp, rehearsal.limit);

  const run = withCheckout(release, project.config.service.install, signal, ({ project, inherited, install }) => {
    const setUp = new SetUpLog(old);
    const staging: Staging = { inherited, fill: setUp.fill };
    if (install) staging.prepare = (isolation): Promise<void> => runInstall(install, old, isolation);
    const use = async (baseStage: Stage): Promise<UpgradeFindings | undefined> => {
      const own = createLimiter(baseStage.capacity);
      const limit: Limiter = (work) => own(() => rehearsal.limit(work));
      const branch = await branchSide;
      const base = await sideOf(baseStage, setUp, limit);
      return judge({ task, branch, base, limit, oneByOne: createLimiter(1) });
    };
    return Stage.use({ ...stage.shared, project, onNote: () => {} }, use, staging);
  });
  const [, found] = await settleAll([
    branchSide,
    run.catch(async (error) => branchSide.then(() => ofTheBase(error, task))),
  ]);
  return found;
}

export async function runUpgrade(task: UpgradeTask, rehearsal: Rehearsal): Promise<UpgradeObservation> {
  const started = performance.now();
  const found = await rehearse(task, rehearsal);
  const changed = new ChangedFiles(task.release, rehearsal.stage.shared.project);
  const files = { places: found ? changed.placesOf(found) : {}, editedMigration: changed.editedMigration };
  const trace = { started, ms: performance.now() - started, events: [], log: [], bypassed: [] };
  return { kind: "upgrade", task, ...trace, ...(found ?? NOTHING_FOUND), hasMigration: !!found, ...files };
}
