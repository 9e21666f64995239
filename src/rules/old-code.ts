/** `old-code-breaks`. The engine has left only what came twice on the branch's schema, and not on the base's. */
import type { Redactor } from "../core/redactor.js";
import { RULES } from "../core/rules.js";
import { statusDifference } from "../criteria/scenario.js";
import { routeOf } from "../effects/places.js";
import type { Trouble } from "../model/upgrade.js";
import { isFelt } from "../upgrade/troubles.js";
import { groupBy, unique } from "../util/group.js";
import { describeAnswer, describeRequest } from "../util/http.js";
import { showRefusal } from "./migration.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { listPlaces, showDifferences, showExchange } from "./show.js";
import { describePlace, showEffectDifferences } from "./show-effects.js";
import { stakeOfDifference, stakeOfError, stakesOfEffects } from "./stakes.js";

const OTHERS_SHOWN = 5;

function outcomeOf({ request, mishap, differences, effects: [effect], scans }: Trouble): string {
  if (!request) return mishap ? `fails. ${mishap}` : "meets an error of the database's, and goes on.";
  const { step, exchange } = request;
  const status = statusDifference({ differences });
  const line = describeRequest(step);
  if (status) return `answers ${line} with ${describeAnswer(exchange.answer)}, not ${status.wanted}.`;
  if (differences.length > 0) return `answers ${line} differently in ${listPlaces(differences)}.`;
  if (effect) return `has other effects for ${line}: ${describePlace(effect)}.`;
  if (scans.length > 0) return `has lost its index on ${scans.join(" and ")} for ${line}.`;
  return `meets an error of the database's during ${line}, which its answer does not show.`;
}

/** The codes of Postgres and MySQL for a required column that got no value. */
const NO_VALUE = ["23502", "1364"];

function adviceOn({ refusals: [refusal], differences }: Trouble): string | undefined {
  if (refusal && NO_VALUE.includes(refusal.code))
    return "The old code gives that column no value. Keep a default for it in the database (in Django, `db_default`), or let it be null until the next merge.";
  const isOnlyData = !refusal && differences.length > 0 && differences.every(({ where }) => where !== "status");
  return isOnlyData
    ? `${RULES["old-code-breaks"].fix} If the old code may show the migrated rows so, run \`firedrill accept\` on this report.`
    : undefined;
}

function stakesOf({ refusals: [refusal], mishap, differences, effects, scans }: Trouble): string[] {
  if (refusal) return [stakeOfError(refusal.message)];
  const parts = [
    ...differences.map(stakeOfDifference),
    ...stakesOfEffects(effects),
    ...scans.map((table) => `a scan of ${table}`),
  ];
  return unique(parts.length > 0 ? parts : [mishap ?? ""]).sort();
}

function chargeOf(alike: [Trouble, ...Trouble[]], redactor: Redactor): Charge {
  const trouble = alike.find(isFelt) ?? alike[0];
  const { request, refusals, differences, effects, log, at } = trouble;
  const [refusal] = refusals;
  const route = request && routeOf(request.step);
  const others = unique(alike.flatMap((one) => (one.request ? routeOf(one.request.step) : []))).filter(
    (one) => one !== route,
  );
  return {
    rule: "old-code-breaks",
    message: `On the branch's schema, the base's code ${outcomeOf(trouble)}${refusal ? ` ${refusal.dependency}: ${refusal.message}.` : ""}`,
    next: adviceOn(trouble),
    at,
    diff: [...showDifferences(differences, redactor), ...showEffectDifferences(effects, redactor)],
    detail: [
      ...(request ? [showExchange(request.exchange, redactor)] : []),
      ...(refusal ? showRefusal(refusal, redactor) : request ? [] : log.slice(-8)),
      ...(others.length > 0
        ? [`Likewise: ${others.slice(0, OTHERS_SHOWN).join(", ")}${others.length > OTHERS_SHOWN ? ", …" : ""}`]
        : []),
    ],
    dependency: refusal?.dependency,
    atStake: stakesOf(trouble),
    ...(!refusal && { route }),
  };
}

/** One error of the database's is one finding, however many requests meet it. */
function causeOf(trouble: Trouble): string {
  const { refusals, request } = trouble;
  return JSON.stringify([refusals.length === 0 && request && routeOf(request.step), stakesOf(trouble)]);
}

export function oldCode(evidence: Evidence): Charge[] {
  return observed(evidence, "upgrade").flatMap((seen) => {
    const { troubles, refusedStart } = seen;
    const charges = [...groupBy(troubles, causeOf).values()].map((alike) => chargeOf(alike, evidence.redactor));
    if (refusedStart) {
      charges.push({
        ...chargeOf([refusedStart], evidence.redactor),
        message:
          "On the branch's schema, the base's code does not start, so it can be neither restarted nor rolled back to.",
        next: "Have it pass over migrations that it does not know (in Knex, `disableMigrationsListValidation`), or migrate apart from starting.",
        atStake: ["its start"],
        mild: true,
      });
    }
    return charges.map((charge) => ({ ...charge, seen }));
  });
}
