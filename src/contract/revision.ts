import { UsageError } from "../core/errors.js";
import type { Violation } from "../model/contract.js";
import type { Exchange, Response } from "../util/http.js";
import type { Breach } from "./breach.js";
import { contentOf } from "./content.js";
import { Contract } from "./contract.js";
import { findLoosening, routesOf } from "./loosening/operations.js";
import { contentTypeOf, mediaFor } from "./media.js";
import { type Operation, responseFor } from "./operation.js";
import { checkAnswer } from "./response.js";

export interface RevisionTerms {
  base: Contract;
  /** Unset where the branch has no document any more. */
  branch?: Contract;
  /** Whether the base sent the request too, under the same faults. No addition to the document excuses its answer. */
  wasSentByBase(exchange: Exchange): boolean;
  /** Whether what `findLoosening` finds is approved, so that the base no longer judges those operations. */
  isApproved: boolean;
}

/** Whether the answer falls under an operation, a status or a content type that the branch added. */
function isAddition(was: Operation, now: Operation, answer: Response): boolean {
  if (!routesOf(was).some((route) => routesOf(now).includes(route))) return true;
  const [before, after] = [responseFor(was, answer.status), responseFor(now, answer.status)];
  if (!before || before.key.toLowerCase() !== after?.key.toLowerCase()) return true;
  return mediaFor(contentOf(was, before), contentTypeOf(answer)).length === 0;
}

/** A document that a branch has edited. An answer that it allows is then held against the base's as well. */
export class Revision extends Contract {
  constructor(private readonly terms: RevisionTerms) {
    super((terms.branch ?? terms.base).root);
  }

  override check(exchange: Exchange): Violation[] {
    const own = this.#ownViolations(exchange);
    return [...own, ...this.#excused(exchange, own)];
  }

  /** Whether the answer breaks the base's document alone. */
  excuses(exchange: Exchange): boolean {
    return (
      this.#breachesOfBase(exchange).length > 0 && this.#excused(exchange, this.#ownViolations(exchange)).length > 0
    );
  }

  #ownViolations(exchange: Exchange): Violation[] {
    return this.terms.branch ? super.check(exchange) : [];
  }

  #excused(exchange: Exchange, own: Violation[]): Violation[] {
    if (own.some(({ severity }) => severity === "error")) return [];
    // The base's lines are not those on disk, so the finding points at the operation.
    const at = (this.terms.branch?.routeOf(exchange)?.operation.part ?? this.root).span;
    return this.#breachesOfBase(exchange).map(
      ({ text, at: { span } }): Violation => ({
        message: `By line ${span.line} of the base's ${span.file}, ${text}.`,
        severity: "error",
        at,
        next: "Callers rely on the base's document, so no edit to the branch's helps. Fix the service.",
      }),
    );
  }

  #breachesOfBase(exchange: Exchange): Breach[] {
    const { base, branch = base, wasSentByBase, isApproved } = this.terms;
    const { request, answer } = exchange;
    const [was, now] = [base.routeOf(exchange), branch.routeOf(exchange)];
    if (answer.status === null || !was || (!was.prefixed && answer.status === 404)) return [];
    if (!wasSentByBase(exchange) && (!now || isAddition(was.operation, now.operation, answer))) return [];
    try {
      const breaches = checkAnswer(was.operation, request.method, answer).filter(({ warning }) => !warning);
      const isWaived = isApproved && breaches.length > 0 && findLoosening(base, branch, [was.operation]).length > 0;
      return isWaived ? [] : breaches;
    } catch (error) {
      // A schema that was not valid promised nothing, and the branch has to be able to mend it.
      if (error instanceof UsageError) return [];
      throw error;
    }
  }
}
