/** A private SeaweedFS: its master, volume server, filer and S3 gateway in one process. */
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DependencyConfig } from "../../model/config.js";
import { Child } from "../../process/child.js";
import { startListening } from "../../process/listener.js";
import { freePort } from "../../process/ports.js";
import { makeTempFolder, removeTempFolder } from "../../process/temp.js";
import type { ProvideContext } from "../dependency.js";
import { requireProgram } from "../network/provided.js";
import { listenOptions } from "../network/started.js";

const INSTALL = "conda-forge's seaweedfs, `brew install seaweedfs`, or a release from github.com/seaweedfs/seaweedfs";

const PARTS = ["master", "volume", "filer", "s3"];

/** Each bucket would otherwise get volumes of its own, and its first write would wait for them. */
const COLLECTION = "objects";

/**
 * For its first 15 s, a master that knows of any volume above number 0 takes no write, in case others have yet to report.
 * So it is given an empty volume 0. This is the header of one in format 3, with no replicas.
 */
const EMPTY_VOLUME = Buffer.from([3, 0, 0, 0, 0, 0, 0, 0]);

const FILES = {
  [`${COLLECTION}_0.dat`]: EMPTY_VOLUME,
  [`${COLLECTION}_0.idx`]: "",
  // These hide the machine's own in /etc/seaweedfs, which may lead to a real database or queue.
  "filer.toml": '[leveldb2]\nenabled = true\ndir = "./filer"\n',
  "master.toml": "[master.volume_growth]\ncopy_1 = 1\n",
  "security.toml": "",
  "notification.toml": "",
  "credential.toml": "",
};

export interface Seaweed {
  child: Child;
  host: string;
  port: number;
  /** To be called once, before any bucket is written to. */
  configure(): Promise<void>;
  close(): Promise<void>;
}

/** A write that came before the rule was in force, or before the master knew of volume 0, would make another volume. */
async function configure(ports: Record<string, number>, { signal, startTimeout }: ProvideContext): Promise<void> {
  const deadline = performance.now() + startTimeout;
  async function until(isOk: boolean, part: string, path: string, body?: string): Promise<void> {
    for (;;) {
      const response = await fetch(`http://127.0.0.1:${ports[part]}${path}`, {
        method: body ? "PUT" : "GET",
        body,
        signal,
      });
      await response.arrayBuffer();
      if (response.ok === isOk) return;
      if (performance.now() > deadline) throw new Error(`its ${part} kept answering ${response.status}`);
      await sleep(20, undefined, { signal });
    }
  }
  // The second rule shows when the filer has taken up both.
  const locations = [
    { locationPrefix: "/buckets/", collection: COLLECTION },
    { locationPrefix: "/closed/", readOnly: true },
  ];
  await until(true, "filer", "/etc/seaweedfs/filer.conf", JSON.stringify({ locations }));
  await until(false, "filer", "/closed/probe", "probe");
  await until(true, "master", "/dir/lookup?volumeId=0");
}

export async function startSeaweed(
  login: { user: string; password: string },
  config: DependencyConfig,
  context: ProvideContext,
): Promise<Seaweed> {
  const program = requireProgram(["weed"], INSTALL, config, context);
  const folder = makeTempFolder("data");
  const credentials = [{ accessKey: login.user, secretKey: login.password }];
  const identities = [{ name: login.user, credentials, actions: ["Admin", "Read", "Write", "List", "Tagging"] }];
  const files = Object.entries({ ...FILES, "s3.json": JSON.stringify({ identities }) });
  await Promise.all(files.map(([name, content]) => writeFile(join(folder, name), content)));
  /** It makes these in /tmp whatever it is told, and leaves them. */
  const sockets: string[] = [];
  const ports: Record<string, number> = {};

  async function launch(s3Port: number): Promise<Child> {
    const options = [
      ...["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.peers=none", "-master.telemetry=false"],
      ...["-master.garbageThreshold=1", "-volume.minFreeSpace=64MiB", "-volume.preStopSeconds=0"],
      // The filer's own settings then need no volume.
      ...["-filer", "-filer.saveToFilerLimit=4096", "-filer.localSocket=filer.sock"],
      ...["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock"],
    ];
    for (const part of PARTS) {
      const [port, grpc] = [part === "s3" ? s3Port : await freePort(), await freePort()];
      ports[part] = port;
      options.push(`-${part}.port=${port}`, `-${part}.port.grpc=${grpc}`);
      sockets.push(`/tmp/seaweedfs-${part}-grpc-${grpc}.sock`);
    }
    // It would take logins and settings from the user's variables.
    return new Child([program, "server", ...options], { cwd: folder, env: { HOME: folder, TMPDIR: folder } });
  }

  async function cleanUp(): Promise<void> {
    await Promise.allSettled([removeTempFolder(folder), ...sockets.map((path) => rm(path))]);
  }

  const listener = await startListening(launch, listenOptions(config, context)).catch(async (error: unknown) => {
    await cleanUp();
    throw error;
  });
  return {
    ...listener,
    configure: () => configure(ports, context),
    async close() {
      await listener.child.stop(0);
      await cleanUp();
    },
  };
}
