/** What a run would reach that is not firedrill's own. The user is told to mend each before running anything. */
import type { Guess } from "./clues.js";
import type { UsedQueue } from "./queues.js";

export interface Hazard {
  warning: string;
  /** What to do about it, as an order. */
  remedy: string;
  /** Any route may call a provider, even one that only reads. */
  callsOut?: boolean;
}

export function fixedAddressHazards(fixed: Guess[]): Hazard[] {
  return [...new Set(fixed.map(({ value }) => value))].map((kind) => {
    const files = fixed.flatMap(({ value, from }) => (value === kind ? from : [])).join(", ");
    return {
      warning: `The address of a ${kind} server is fixed in ${files}, so a run may reach the real one whatever service.env says.`,
      remedy: `Make ${files} read the ${kind} address from a variable, and point that at a dependency under service.env.`,
    };
  });
}

export function brokerHazards(queues: UsedQueue[]): Hazard[] {
  if (!queues.some(({ name, store }) => name === "celery" && !store)) return [];
  const warning = "celery has a broker that firedrill cannot stand in for, so a run would send jobs to the real one.";
  return [{ warning, remedy: "Point CELERY_BROKER_URL at a redis dependency under service.env." }];
}
