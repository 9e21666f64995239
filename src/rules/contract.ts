import { describeSpan } from "../model/errors.js";
import { underFaults } from "./circumstances.js";
import { type Charge, type Evidence, exchangesOf } from "./rule.js";
import { showExchange } from "./show.js";

/** `contract` */
export function contractBreaches({ observations, contract, config, redactor }: Evidence): Charge[] {
  if (!contract) return [];
  // Probes are often left out of a public document. Where they are in it, they are held to it.
  const probePaths = [config.service.ready?.path, config.service.live?.path];
  return observations.flatMap((seen) =>
    exchangesOf(seen)
      .filter(({ probe, request }) => !(probe || probePaths.includes(request.path)) || contract.documents(request))
      .flatMap((exchange) =>
        contract.check(exchange).map(({ message, severity, at, next }): Charge => {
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
          };
        }),
      ),
  );
}
