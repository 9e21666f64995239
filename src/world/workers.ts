import { setTimeout as sleep } from "node:timers/promises";
import { StartError } from "../core/errors.js";
import { processNameOf } from "../core/workers.js";
import type { Instance } from "../dependencies/dependency.js";
import type { ServiceConfig, WorkerConfig } from "../model/config.js";
import { inspector } from "../process/inspector.js";
import { HAS_PROCFS } from "../process/procfs.js";
import { FirstConnection } from "./first-connection.js";
import type { Launcher } from "./isolation/launcher.js";
import { ServiceProcess, type StartSettings } from "./service-process.js";
import { addEndpoints } from "./wiring.js";

/** A worker has no port to show that it is up. Past its first connection or the wait for one, this much rest does. */
const REST_MS = { connected: 120, unconnected: HAS_PROCFS ? 500 : 3000 };

/** One that polls without a pause is never at rest. This is counted from its first connection. */
const RESTLESS_MS = 2000;

const SAMPLE_MS = 15;

interface Launch {
  config: WorkerConfig;
  time: number;
  /** How many it had made before. */
  connections: number;
}

/** The processes of a world that run beside the service, and take no requests. */
export class Workers {
  /** By the `process` of their calls. Empty until they are first launched. */
  readonly byName = new Map<string, ServiceProcess>();
  /** Those that have not been seen to be up since their launch. */
  readonly #starting = new Map<ServiceProcess, Launch>();

  constructor(
    private readonly config: ServiceConfig,
    private readonly instances: ReadonlyMap<string, Instance>,
    private readonly launcher: Launcher,
    private readonly signal: AbortSignal,
    private readonly isFaulted: () => boolean,
  ) {}

  get all(): ServiceProcess[] {
    return [...this.byName.values()];
  }

  get areUp(): boolean {
    return this.#starting.size === 0;
  }

  /** Launches those that were stopped, or have ended by right. One at a time, since each is shown its own `.env` files. */
  async launch(settings: StartSettings): Promise<void> {
    for (const config of this.config.workers) {
      const worker = this.byName.get(processNameOf(config)) ?? (await this.#add(config));
      if (worker.child && !(worker.exit && worker.mayExit)) continue;
      await worker.stop(0);
      this.#starting.set(worker, { config, time: performance.now(), connections: worker.connections });
      await worker.launch(settings);
    }
  }

  /** Returns once each that was launched is up or has ended. */
  async settle(): Promise<void> {
    await Promise.all([...this.#starting].map(([worker, launch]) => this.#awaitRest(worker, launch)));
    this.#starting.clear();
  }

  /** Like `settle`, and throws if one has ended in its start. */
  async awaitUp(): Promise<void> {
    const starting = [...this.#starting.keys()];
    await this.settle();
    const dead = starting.find(({ exit }) => exit);
    if (!dead?.exit) return;
    const { code, description } = dead.exit;
    await dead.exited;
    const next =
      code === 0
        ? "The command has to stay in the foreground, and wait for work."
        : "Read its last lines, and try the command yourself.";
    const { subject, at } = dead.spec;
    throw new StartError(`${subject} ${description} as it started.`, { at, next, log: dead.log.lastWords() });
  }

  async #add(config: WorkerConfig): Promise<ServiceProcess> {
    const { name, start: text, at } = config;
    const endpoints = await addEndpoints(this.instances, processNameOf(config));
    const spec = { subject: `Worker "${name}"`, text, at, isBrief: false, worker: config };
    const worker = new ServiceProcess(spec, endpoints, this.launcher);
    this.byName.set(processNameOf(config), worker);
    return worker;
  }

  async #awaitRest(worker: ServiceProcess, launch: Launch): Promise<void> {
    const { startTimeout } = this.config;
    const first = FirstConnection.of(launch.config);
    const awaitedUntil = first.deadline(launch.time, startTimeout, this.isFaulted() || this.instances.size === 0);
    let deadline = performance.now() + startTimeout;
    let [restingSince, connections, unconnectedAt] = [performance.now(), launch.connections, launch.time];
    while (worker.child && !worker.exit && performance.now() < deadline) {
      const pids = (await worker.child.family()).map(({ pid }) => pid);
      const isAsleep = await inspector().call("areAsleep", pids);
      const now = performance.now();
      if (!isAsleep || worker.connections !== connections) restingSince = now;
      connections = worker.connections;
      const isConnected = connections > launch.connections;
      if (isConnected) {
        first.came(unconnectedAt - launch.time);
        deadline = Math.min(deadline, now + RESTLESS_MS);
      } else unconnectedAt = now;
      const isRested = now - restingSince >= REST_MS[isConnected ? "connected" : "unconnected"];
      if (isRested && (isConnected || now >= awaitedUntil)) return;
      await sleep(SAMPLE_MS, undefined, { signal: this.signal });
    }
  }
}
