import { describeSpan } from "../core/errors.js";
import type { ContractJudge, Violation } from "../model/contract.js";
import { type Exchange, type Response, withVariant } from "../util/http.js";
import { underFaults, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, exchangesOf } from "./rule.js";
import { showExchange } from "./show.js";
import { anyItem, stakes, writtenRequest } from "./stakes.js";

/** The violations of the exchange, and of the headers that its repeats had. */
function violationsOf(exchange: Exchange, contract: Pick<ContractJudge, "check">): Violation[] {
  const { answer, variants = [] } = exchange;
  const own = contract.check(exchange);
  if (answer.status === null || variants.length === 0) return own;
  // The repeats had this same body, which is not worth validating for each of them.
  const head = { ...answer, body: { bytes: Buffer.alloc(0) } };
  const check = (response: Response): Violation[] => contract.check({ ...exchange, answer: response });
  const said = new Set(check(head).map(({ message }) => message));
  const later = variants.flatMap((variant) => check(withVariant(head, variant)));
  // A message may quote the value, so there is one for each line of the document that is broken.
  const news = later.filter(({ message }) => !said.has(message));
  const byPlace = new Map(news.map((violation) => [`${violation.severity} ${describeSpan(violation.at)}`, violation]));
  return [...own, ...byPlace.values()];
}

/** The message, less what differs from run to run: values, indexes, counts, the path and the line of the base. */
function stakeOf(message: string): string {
  const steady = message
    .replace(/^(By) line \d+ of /, "$1 ")
    .replace(/^[A-Z-]+ .*? (?=answered \d)/, "")
    .replace(/ \(and in \d+ more items?\)|\.$/g, "")
    .replace(/ is (?!missing,).*, (but (?=must )|which (?=no alternative))/s, " ");
  return anyItem(steady);
}

/** `contract` */
export function contractBreaches({ observations, contract, config, redactor }: Evidence): Charge[] {
  if (!contract) return [];
  // Probes are often left out of a public document. Where they are in it, they are held to it.
  const probePaths = [config.service.ready?.path, config.service.live?.path];
  return observations.flatMap((seen) =>
    exchangesOf(seen)
      .filter(({ probe, request }) => !(probe || probePaths.includes(request.path)) || contract.documents(request))
      .flatMap((exchange) =>
        violationsOf(exchange, contract).map(({ message, severity, at, next }): Charge => {
          const detail = [showExchange(exchange, redactor), `Sent from ${describeSpan(exchange.at)}.`];
          return {
            rule: "contract",
            message,
            next,
            detail,
            mild: severity === "warning",
            seen,
            at,
            ...underFaults(exchange.faults),
            ...stakes(writtenRequest(seen, exchange), [stakeOf(message)], whileFaults(exchange.faults)),
          };
        }),
      ),
  );
}
