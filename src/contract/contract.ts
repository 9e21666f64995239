import type { ContractJudge, Violation } from "../model/contract.js";
import type { OperationCoverage } from "../model/report.js";
import { type Exchange, headerValues, type Request, type Response, withoutQuery } from "../util/http.js";
import type { Breach } from "./breach.js";
import { listOperations, type Operation, responseFor, responsesOf } from "./operation.js";
import type { Part } from "./part.js";
import { checkRequest } from "./request.js";
import { checkAnswer } from "./response.js";
import { type Route, Router } from "./router.js";
import { fails } from "./schema/problem.js";

/** An OpenAPI document, ready to judge exchanges. */
export class Contract implements ContractJudge {
  readonly operations: Operation[];
  readonly #router: Router;

  constructor(readonly root: Part) {
    this.operations = listOperations(root);
    this.#router = new Router(this.operations);
  }

  /** Of operations that share an address, as `/notes` and `/notes#copy` do, the one that the exchange fits best. */
  routeOf({ request, answer }: Exchange): Route | undefined {
    const routes = this.#router.find(request.method, request.path);
    if (routes.length < 2) return routes[0];
    const misfits = routes.map((route) => {
      const answers = answer.status === null ? [] : checkAnswer(route.operation, request.method, answer);
      return 4 * Number(fails(checkRequest(route, request))) + (route.isRunnerUp ? 2 : 0) + Number(fails(answers));
    });
    return routes[misfits.indexOf(Math.min(...misfits))];
  }

  /** Whether the document has an operation for the request. */
  documents({ method, path }: Pick<Request, "method" | "path">): boolean {
    return this.#router.find(method, path).length > 0;
  }

  /** Judges an exchange. Throws a `UsageError` if it reaches a schema that is not valid. */
  check(exchange: Exchange): Violation[] {
    const { request, answer } = exchange;
    if (answer.status === null) return [];
    const route = this.routeOf(exchange);
    const breaches = route ? this.#checkRoute(route, request, answer) : this.#checkUnknown(request, answer);
    return breaches.map(({ text, at, warning, next }) => ({
      message: `${text}.`,
      severity: warning ? "warning" : "error",
      at: at.span,
      ...(next && { next }),
    }));
  }

  /** For each operation, the statuses that the exchanges reach and miss. */
  coverage(exchanges: Exchange[]): OperationCoverage[] {
    const reached = new Map<Operation, Set<string>>();
    for (const exchange of exchanges) {
      const { request, answer } = exchange;
      const { operation, prefixed } = this.routeOf(exchange) ?? {};
      if (answer.status === null || request.method !== operation?.method) continue;
      const documented = (prefixed || answer.status !== 404) && responseFor(operation, answer.status);
      if (documented) reached.set(operation, (reached.get(operation) ?? new Set<string>()).add(documented.key));
    }
    return this.operations.map((operation) => {
      const statuses = responsesOf(operation).map(({ key }) => key);
      const seen = reached.get(operation);
      return {
        operation: operation.name,
        reached: statuses.filter((status) => seen?.has(status)),
        missed: statuses.filter((status) => !seen?.has(status)),
      };
    });
  }

  #checkUnknown({ method, path, headers }: Request, { status }: Response): Breach[] {
    const preflight = method === "OPTIONS" && headerValues(headers, "access-control-request-method").length > 0;
    if (preflight || (status >= 400 && status < 500)) return [];
    const text = `${method} ${withoutQuery(path)} answered ${status}, but the document has no such operation`;
    return [{ text, at: this.root.get("paths"), next: "Add the operation to the document, or remove the route." }];
  }

  #checkRoute(route: Route, request: Request, response: Response): Breach[] {
    const { operation } = route;
    const { status } = response;
    const lead = (words: string, breach: Breach): Breach => ({
      ...breach,
      text: `${operation.name} answered ${status}${words} ${breach.text}`,
    });
    // A drill may send an invalid request on purpose. It is a finding only when the service goes along with it.
    const accepted = status < 400;
    if (!route.prefixed && status === 404) return [];
    const breaches = (accepted ? checkRequest(route, request) : []).map((breach) =>
      breach.unchecked
        ? lead(" to a request in which", breach)
        : lead(" to a request that the document forbids:", {
            ...breach,
            next: breach.next ?? "Make the service refuse the request, or correct the drill or the document.",
          }),
    );
    if (!route.prefixed) {
      const at = this.root.get(this.root.document.version === "2.0" ? "basePath" : "servers");
      const next = "If a gateway strips the prefix, add `- url: /` to servers.";
      breaches.push(lead("", { text: `without the prefix ${operation.prefixes[0]}`, at, warning: true, next }));
    }

    return [...breaches, ...checkAnswer(operation, request.method, response)];
  }
}
