/** What the readers of Python projects share. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Folder } from "../clues.js";

const MANIFEST = /^(requirements[\w.-]*\.txt|requirements\/[\w.-]+\.txt|pyproject\.toml|Pipfile)$/;

/** The command that runs Python with the project's packages. */
export function pythonOf({ root, files }: Folder): string {
  const local = [".venv", "venv", "env"].map((name) => `${name}/bin/python`).find((it) => existsSync(join(root, it)));
  if (local) return local;
  if (files.includes("uv.lock")) return "uv run python";
  if (files.includes("poetry.lock")) return "poetry run python";
  return files.includes("Pipfile") ? "pipenv run python" : "python3";
}

const PYTHON_PROGRAM =
  /^(python3?|gunicorn|uvicorn|daphne|hypercorn|flask|alembic|celery|rq|arq|dramatiq)(?= [^;&|]*$)/;

const ONE_THREAD = /^gunicorn(?!.* (-[ck]|--threads|--worker-class|--config))/;

/** A platform's command finds the project's programs on its PATH, and here they are in the project's environment. */
export function withPython(folder: Folder, command: string): string {
  const place = pythonOf(folder).replace(/python3?$/, "");
  // One thread hides every race, and lets a hung request hold up the probes.
  const threads = ONE_THREAD.test(command) ? " --threads 32" : "";
  return command.replace(PYTHON_PROGRAM, (program) => place + program + threads);
}

/** The words of each list of packages, in lower case. */
export function manifestsOf({ files, read }: Folder): { from: string; packages: string[] }[] {
  return files
    .filter((file) => MANIFEST.test(file))
    .map((from) => {
      const text = (read(from) ?? "").replace(/#.*|^\s*(name|description|keywords)\s*=.*/gm, "");
      return { from, packages: text.toLowerCase().match(/[a-z][\w-]*/g) ?? [] };
    });
}

export function hasPackage(folder: Folder, name: string): boolean {
  return manifestsOf(folder).some(({ packages }) => packages.includes(name));
}

/** `app.main` for `app/main.py`. */
export function moduleOf(file: string): string {
  return file.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".");
}
