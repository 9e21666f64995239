import { describeRequest } from "../util/http.js";
import { underFaults, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, exchangesOf } from "./rule.js";
import { showExchange } from "./show.js";
import { stakes, writtenRequest } from "./stakes.js";

/** `secret-leak` */
export function secretLeaks({ observations, redactor }: Evidence): Charge[] {
  return observations.flatMap((seen) =>
    exchangesOf(seen).flatMap((exchange) => {
      const { request, answer, variants = [], faults, at } = exchange;
      if (answer.status === null) return [];
      const headers = [...answer.headers, ...variants].flatMap(([, values]) => values);
      const texts = [answer.body.text ?? answer.body.bytes.toString(), ...headers];
      return redactor.find(texts.join("\n")).map((label): Charge => {
        const message = `The answer to ${describeRequest(request)} holds ${label}${whileFaults(faults)}.`;
        return {
          rule: "secret-leak",
          message,
          detail: [showExchange(exchange, redactor)],
          seen,
          at,
          ...underFaults(faults),
          ...stakes(writtenRequest(seen, exchange), [`${label} in a ${answer.status}`], whileFaults(faults)),
        };
      });
    }),
  );
}
