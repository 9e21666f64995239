/** Chooses the stores to provide, and points the service's variables at them. */
import { type Part, type StoreType, storeNamedIn } from "../../world/isolation/store-names.js";
import { chooseStores, isDatabase, SELECTOR } from "./choose-stores.js";
import type { Clues, Setting } from "./clues.js";
import type { Hazard } from "./hazards.js";
import { type KnownVariable, type Role, roleOf, spelled, valueFor } from "./variables.js";

export interface Store {
  name: string;
  type: StoreType;
  from: string;
  doubt?: string;
  /** Whether the code takes its whole address from variables. If not, the service may reach some other server. */
  isWired: boolean;
}

export interface Wiring {
  stores: Store[];
  env: Setting[];
  warnings: string[];
  hazards: Hazard[];
}

const USUAL_VARIABLE: Record<StoreType, string> = {
  postgres: "DATABASE_URL",
  mysql: "DATABASE_URL",
  mongodb: "MONGODB_URI",
  redis: "REDIS_URL",
};

const SWITCH = /^([A-Z]+)_ENABLED$/;

function nameOf(type: StoreType, index: number): string {
  if (type === "redis") return "cache";
  return index === 0 ? "db" : type;
}

export function wire(clues: Clues, known: KnownVariable[]): Wiring {
  const variables = known.flatMap((variable) => {
    const role = roleOf(variable);
    return role ? { ...variable, ...role } : [];
  });
  const { types, warnings } = chooseStores(clues, variables, known);
  const typeOf = ({ store }: Role): StoreType | undefined => {
    const isKind = store === "database" || store === "cache";
    return types.find(({ value }) => (isKind ? isDatabase(value) === isDatabase(store) : value === store))?.value;
  };

  const wiring: Wiring = { stores: [], env: [], warnings, hazards: [] };
  for (const [index, { value: type, from, doubt }] of types.entries()) {
    const name = nameOf(type, index);
    const own = variables.filter((variable) => typeOf(variable) === type);
    const reads = (part: Part): boolean => own.some((variable) => variable.inCode && variable.part === part);
    const isWired = reads("url") || reads("address") || (reads("host") && reads("port"));
    const isFixed = clues.fixed.some(({ value }) => value === type);
    wiring.stores.push({ name, type, from, doubt, isWired: isWired && !isFixed });
    wiring.env.push(...own.map((it) => ({ name: it.name, value: valueFor(it.part, name, it.scheme), note: it.from })));
    const switches = known.filter((it) => it.inCode && storeNamedIn(SWITCH.exec(it.name)?.[1] ?? "") === type);
    wiring.env.push(...switches.map((it) => ({ name: it.name, value: spelled(true, it), note: it.from })));
    if (isWired) continue;

    const missing = reads("host") ? "port" : "address";
    const usual = reads("host") ? `${name.toUpperCase()}_PORT` : USUAL_VARIABLE[type];
    if (!wiring.env.some((setting) => setting.name === usual)) {
      const value = valueFor(reads("host") ? "port" : "url", name);
      wiring.env.push({ name: usual, value, note: "the code was not seen to read this" });
    }
    if (isFixed && !reads("host")) continue;
    const remedy = `Make the service read ${usual}, or name its own variable under service.env.`;
    const warning = `No code was found that reads the ${missing} of ${name} (${type}) from a variable. ${remedy} Until then it may use your own ${type} server.`;
    if (isFixed) wiring.warnings.push(warning);
    else wiring.hazards.push({ warning, remedy });
  }

  const database = types.find(({ value }) => isDatabase(value))?.value;
  for (const { name, inCode, example = "" } of known) {
    if (!database || !inCode || !SELECTOR.test(name) || (name === "DB" && !example)) continue;
    const isSaid = storeNamedIn(example) === database;
    wiring.env.push({ name, value: isSaid ? example : database, note: "chooses the database" });
    if (!isSaid) wiring.warnings.push(`${name} is set to ${database}. Check that the code spells it so.`);
  }

  const strays = variables.filter(
    (it) => it.isLocal && !typeOf(it) && ["url", "address", "host"].includes(it.part) && it.store !== "cache",
  );
  for (const { name, inCode } of strays) {
    wiring.env.push({ name, value: "", note: "emptied, so that no drill reaches the server in .env" });
    if (inCode) wiring.warnings.push(`${name} names a store of no known type. Add it under dependencies.`);
  }
  return wiring;
}
