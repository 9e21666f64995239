import type { CardKeeper } from "../card/keeper.js";
import { sendJson, sendResult } from "../http/respond.js";
import type { Route } from "../http/route.js";

export function cardRoutes(cards: CardKeeper): Route[] {
  const describe = (): object => {
    const { state, sources, card } = cards.stored();
    return {
      state,
      sources,
      card: card?.text ?? null,
      compiled_at: card?.compiledAt ?? null,
      notes: card?.notes ?? [],
    };
  };
  return [
    { method: "GET", path: "/card", token: "required", handle: ({ response }) => sendJson(response, describe()) },
    {
      method: "POST",
      path: "/card",
      token: "required",
      handle: (exchange) => sendResult(exchange, (caller) => cards.rebuild(caller).then(describe)),
    },
  ];
}
