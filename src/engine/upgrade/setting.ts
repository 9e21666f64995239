import type { Config } from "../../model/config.js";
import type { UpgradeTask } from "../../model/task.js";
import type { Limiter } from "../../util/limiter.js";
import type { Stage } from "../../world/stage.js";
import type { Boot } from "./boot.js";

/** One version of the code. */
export interface Side {
  stage: Stage;
  config: Config;
  fresh: Boot;
}

/** What the parts of a rehearsal share. */
export interface Setting {
  task: UpgradeTask;
  branch: Side;
  base: Side;
  /** Each world is opened under it. */
  limit: Limiter;
  /** Each migration runs under it, since a command may build into the project's folder. */
  oneByOne: Limiter;
}
