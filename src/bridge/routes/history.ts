import { ENTRY_ID, type Entry, wrongField } from "../history/entry.js";
import { HistoryStore } from "../history/store.js";
import { invalid, readFields } from "../http/body.js";
import { sendJson } from "../http/respond.js";
import type { Exchange, Route } from "../http/route.js";
import type { Settings } from "../options.js";

/** In MiB. Well above a draft's limit: a context that is too long to send is still worth keeping. */
const ENTRY_LIMIT = 16;

export function historyRoutes({ voice, sources, historyFolder }: Settings): Route[] {
  const store = new HistoryStore(historyFolder);
  /** A tab can outlive its bridge, and find one for other sources on the same port with the same token. */
  const onHistory = (method: Route["method"], work: (exchange: Exchange) => Promise<object>): Route => ({
    method,
    path: "/history",
    token: "required",
    async handle(exchange): Promise<void> {
      if (queryOf(exchange).get("voice") !== voice) throw invalid('"voice" must be the id that GET /voice gives.');
      sendJson(exchange.response, await work(exchange));
    },
  });
  return [
    {
      method: "GET",
      path: "/voice",
      token: "required",
      handle: ({ response }) => sendJson(response, { id: voice, folder: sources }),
    },
    onHistory("GET", (exchange) => store.page(queryOf(exchange).has("before") ? idIn(exchange, "before") : undefined)),
    onHistory("POST", async (exchange) => store.save(await readEntry(exchange)).then(() => ({}))),
    onHistory("DELETE", (exchange) => store.remove(idIn(exchange, "id")).then(() => ({}))),
  ];
}

async function readEntry(exchange: Exchange): Promise<Entry> {
  const fields = await readFields(exchange, ["id", "kind", "changed_at"], ["text", "context"], ENTRY_LIMIT);
  const entry = { text: "", context: "", ...fields };
  const wrong = wrongField(entry);
  if (wrong) throw invalid(`"${wrong}" is not as /openapi.yaml describes it.`, `/${wrong}`);
  return entry as Entry;
}

function queryOf({ request }: Exchange): URLSearchParams {
  return new URL(request.url ?? "", "http://localhost").searchParams;
}

function idIn(exchange: Exchange, name: string): string {
  const id = queryOf(exchange).get(name) ?? "";
  if (!ENTRY_ID.test(id)) throw invalid(`"${name}" must be the id of an entry.`);
  return id;
}
