import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, StartError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import { Child } from "../../process/child.js";
import { dial } from "../../proxy/sockets.js";
import { joinHostPort } from "../../util/host.js";
import type { DependencyType, Instance, ProvideContext, Provider } from "../dependency.js";
import { type Conversation, converse, saysReady } from "../network/conversation.js";
import { provideNetwork } from "../network/provide.js";
import { generatePassword, provideStore, requireProgram, runProgram, versionIn } from "../network/provided.js";
import { behindProxy, type NetworkType, type Server } from "../network/server.js";
import { type CommandReply, type Document, runCommand } from "./messages.js";
import { mongodbProtocol } from "./protocol.js";

const INSTALL = "conda-forge's mongodb, `brew install mongodb-community`, or a package from mongodb.com";

const REPLICA_SET = "rs0";
const USER = "app";
const DATABASE = "app";
const HELLO = { hello: 1, $db: "admin" };

/** Without `directConnection`, a driver learns the server's own address and goes around the proxy. */
function front(server: Server): Promise<Instance> {
  const kept = (server.parts.query ?? "").split("&").filter((option) => !/^(directConnection=|$)/i.test(option));
  const parts = {
    ...server.parts,
    path: server.parts.path || "/",
    query: [...kept, "directConnection=true"].join("&"),
  };
  return behindProxy({ ...server, parts }, mongodbProtocol);
}

const MONGODB: NetworkType = {
  label: "MongoDB",
  schemes: { mongodb: 27017 },
  isReady: (server) => saysReady(server, (conversation) => runCommand(conversation, HELLO)),
  front,
};

/** Makes the server the primary of a set of one, because transactions and change streams need a replica set. */
async function prepare(conversation: Conversation, server: Server, context: ProvideContext): Promise<void> {
  const deadline = performance.now() + context.startTimeout;
  async function until(command: Document, done: (reply: CommandReply) => boolean): Promise<void> {
    for (;;) {
      const reply = await runCommand(conversation, command);
      if (done(reply)) return;
      if (performance.now() > deadline) throw new Error(reply.errmsg ?? "it did not become primary");
      await sleep(20, undefined, { signal: context.signal });
    }
  }
  const set = { _id: REPLICA_SET, version: 1, members: [{ _id: 0, host: joinHostPort(server.host, server.port) }] };
  // A copy of seeded data knows itself by the port that the seeded server had.
  const { codeName } = await runCommand(conversation, { replSetInitiate: set, $db: "admin" });
  if (codeName) await until({ replSetReconfig: set, force: true, $db: "admin" }, (reply) => !reply.codeName);
  await until(HELLO, (reply) => reply.isWritablePrimary);
  const login = {
    createUser: USER,
    pwd: server.parts.password ?? "",
    roles: [{ role: "root", db: "admin" }],
    $db: DATABASE,
  };
  await until(login, (reply) => !reply.errmsg || reply.errmsg.includes("already exists"));
}

async function provideOwn(config: DependencyConfig, context: ProvideContext): Promise<Provider> {
  const program = requireProgram(["mongod"], INSTALL, config, context);
  const about = await runProgram([program, "--version"], context.root, config, context);

  async function prepareAndFront(server: Server): Promise<Instance> {
    await converse(dial(server), (conversation) => prepare(conversation, server, context)).catch((error: unknown) => {
      context.signal.throwIfAborted();
      throw new StartError(`Dependency "${config.name}" could not be set up: ${messageOf(error)}.`, { at: config.at });
    });
    return front(server);
  }

  return provideStore(
    {
      product: `MongoDB ${versionIn(about)}`,
      parts: { scheme: "mongodb", user: USER, password: generatePassword(), path: `/${DATABASE}` },
      launch({ folder, port }) {
        // With no `--auth`, the server checks a login that is offered, and does not require one.
        const options = [
          ...["--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", String(port), "--nounixsocket"],
          ...["--replSet", REPLICA_SET, "--oplogSize", "64", "--wiredTigerCacheSizeGB", "0.25"],
          // Each copy would otherwise carry 200 MB of empty journal.
          ...["--wiredTigerEngineConfigString", "log=(prealloc=false,file_max=4MB)"],
          ...["--setParameter", "diagnosticDataCollectionEnabled=false"],
          ...["--setParameter", "shutdownTimeoutMillisForSignaledShutdown=0"],
        ];
        return new Child([program, ...options], { cwd: folder, env: context.env });
      },
      typeFor: () => ({ ...MONGODB, front: prepareAndFront }),
    },
    config,
    context,
  );
}

export const provide: DependencyType<"mongodb">["provide"] = (config, context) =>
  provideNetwork(config, context, MONGODB, () => provideOwn(config, context));
