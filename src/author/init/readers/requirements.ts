import { shellQuote } from "../../../util/text.js";
import { guess, type Reader } from "../clues.js";
import { storesNamedIn } from "../stores.js";
import { manifestsOf, moduleOf, pythonOf } from "./python.js";

/** Python's lists of packages, and the FastAPI or Flask app that goes with them. */
export const readRequirements: Reader = (folder) => {
  const python = pythonOf(folder);
  const start = folder.sources.flatMap(({ file, text }) => {
    const asgi = /^(\w+)(?:: \w+)? = (?:FastAPI|Starlette|Litestar)\(/m.exec(text)?.[1];
    const app = moduleOf(file);
    if (asgi) return guess(`${python} -m uvicorn ${shellQuote(`${app}:${asgi}`)} --port $PORT`, file);
    const isFlask = file.endsWith(".py") && /= Flask\(/.test(text);
    return isFlask ? guess(`${python} -m flask --app ${shellQuote(app)} run --no-reload --port $PORT`, file) : [];
  });
  const manifests = manifestsOf(folder);
  const packages = manifests.flatMap((manifest) => manifest.packages);
  const byFlask = packages.includes("flask-migrate") && folder.files.includes("migrations/alembic.ini");
  const flask = start.find(({ value }) => value.includes(" -m flask "))?.value.replace(/ run .*/, "");
  return {
    start,
    migrate: [
      ...(folder.files.includes("alembic.ini") ? guess(`${python} -m alembic upgrade head`, "alembic.ini") : []),
      ...(byFlask && flask ? guess(`${flask} db upgrade`, "migrations/alembic.ini") : []),
    ],
    packages,
    drivers: manifests.flatMap(({ from, packages }) => storesNamedIn(packages, from)),
  };
};
