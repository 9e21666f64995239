import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, StartError } from "../../core/errors.js";
import type { DependencyConfig } from "../../model/config.js";
import { Child } from "../../process/child.js";
import { findProgram } from "../../process/programs.js";
import type { DependencyType, Instance, ProvideContext, Provider } from "../dependency.js";
import { provideNetwork } from "../network/provide.js";
import { generatePassword, provideStore, requireProgram, runProgram, versionIn } from "../network/provided.js";
import type { Server } from "../network/server.js";
import { cacheLogin, runAsRoot, SOCKET_FILE } from "./admin.js";
import { frontMysql, MYSQL } from "./network.js";
import { schemaOf } from "./schema.js";

const INSTALL = "`apt install mariadb-server`, `brew install mariadb`, or conda-forge's mysql-server";

const INSTALLERS = ["mariadb-install-db", "mysql_install_db"];

const USER = "app";
const DATABASE = "app";

/** Paths are relative, because MariaDB's installer splits them at spaces. Small files make each copy quick. */
const STORAGE = [
  "--no-defaults",
  "--datadir=./data",
  "--skip-name-resolve",
  "--innodb-buffer-pool-size=64M",
  "--innodb-flush-log-at-trx-commit=0",
  "--skip-innodb-doublewrite",
  "--skip-innodb-use-native-aio",
];
const MARIADB_STORAGE = [...STORAGE, "--innodb-log-file-size=8M"];
const ORACLE_STORAGE = [...STORAGE, "--loose-innodb-redo-log-capacity=8M", "--skip-log-bin"];

/** No TLS, so that drivers which merely prefer it stay readable. */
const MARIADB_SERVING = ["--skip-ssl", "--character-set-server=utf8mb4"];
const ORACLE_SERVING = ["--tls-version=", "--loose-mysqlx=OFF"];

/** The login may do anything in any database, but has no privilege that would let it write through `read_only`. */
function loginStatements(password: string): string[] {
  return [
    `CREATE DATABASE IF NOT EXISTS ${DATABASE}`,
    `CREATE USER IF NOT EXISTS ${USER}@'%' IDENTIFIED BY '${password}'`,
    `GRANT ALL ON \`%\`.* TO ${USER}@'%'`,
    "DROP USER IF EXISTS root@'127.0.0.1', root@'::1'",
  ];
}

async function switchReadOnly(folder: string, on: boolean): Promise<string | undefined> {
  if (!on) return void (await runAsRoot(folder, ["SET GLOBAL read_only = OFF"]));
  try {
    // The switch waits for running writes and table locks.
    await runAsRoot(folder, ["SET lock_wait_timeout = 2", "SET GLOBAL read_only = ON"]);
    return undefined;
  } catch (error) {
    return `the server would not turn read-only (${messageOf(error)})`;
  }
}

/** The two take different options. The output of `--version` starts with the program's path, which may name either. */
function isMariadbServer(program: string, about: string, { name, at }: DependencyConfig): boolean {
  if (basename(program) === "mariadbd" || /Ver \S*MariaDB/.test(about)) return true;
  if (/Ver \d+\.\d+/.test(about)) return false;
  const message = `Dependency "${name}" could not be set up: ${program} --version does not say if it is MariaDB or MySQL.`;
  throw new StartError(message, {
    at,
    next: "Put the real server first on the PATH, or give the dependency a `url` or a `start` command.",
    log: about.split("\n").filter(Boolean),
  });
}

async function provideOwn(config: DependencyConfig, context: ProvideContext): Promise<Provider> {
  const program = requireProgram(["mariadbd", "mysqld"], INSTALL, config, context);
  const about = await runProgram([program, "--version"], context.root, config, context);
  const isMariadb = isMariadbServer(program, about, config);
  const password = generatePassword();
  const asRoot = process.getuid?.() === 0 ? ["--user=root"] : [];
  const options = isMariadb ? [...MARIADB_STORAGE, ...MARIADB_SERVING] : [...ORACLE_STORAGE, ...ORACLE_SERVING];

  function installer(): [string, ...string[]] {
    if (!isMariadb) return [program, ...ORACLE_STORAGE, ...asRoot, "--initialize-insecure"];
    const nearby = ["bin", "scripts"].map((folder) => join(dirname(realpathSync(program)), "..", folder));
    const script = findProgram(INSTALLERS, {}, nearby) ?? requireProgram(INSTALLERS, INSTALL, config, context);
    return [script, ...MARIADB_STORAGE, "--auth-root-authentication-method=normal", "--skip-test-db"];
  }

  async function front(server: Server, folder: string): Promise<Instance> {
    try {
      await runAsRoot(folder, loginStatements(password));
      if (!isMariadb) await cacheLogin(folder, USER, password);
    } catch (error) {
      throw new StartError(`Dependency "${config.name}" could not be given a login: ${messageOf(error)}.`, {
        at: config.at,
      });
    }
    return { ...(await frontMysql(server, (on) => switchReadOnly(folder, on))), schema: schemaOf(folder, DATABASE) };
  }

  return provideStore(
    {
      product: `${isMariadb ? "MariaDB" : "MySQL"} ${versionIn(about)}`,
      parts: { scheme: "mysql", user: USER, password, path: `/${DATABASE}` },
      // Servers that share a folder for temporary tables delete each other's.
      initialise: async (folder) =>
        void (await runProgram(installer(), folder, config, { ...context, env: { ...context.env, TMPDIR: folder } })),
      launch({ folder, port }) {
        // The server works in its data folder. The socket's whole path may be more than the 100 or so bytes allowed.
        const listening = ["--bind-address=127.0.0.1", `--port=${port}`, `--socket=../${SOCKET_FILE}`];
        const env = { ...context.env, TMPDIR: folder };
        return new Child([program, ...options, ...asRoot, ...listening], { cwd: folder, env });
      },
      typeFor: (folder) => ({ ...MYSQL, front: (server) => front(server, folder) }),
    },
    config,
    context,
  );
}

export const provide: DependencyType<"mysql">["provide"] = (config, context) =>
  provideNetwork(config, context, MYSQL, () => provideOwn(config, context));
