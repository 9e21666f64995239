import type { Drafter } from "../draft/drafter.js";
import { readFields } from "../http/body.js";
import { sendResult } from "../http/respond.js";
import type { Route } from "../http/route.js";

export function draftRoutes(drafter: Drafter): Route[] {
  return [
    {
      method: "POST",
      path: "/draft",
      token: "required",
      async handle(exchange): Promise<void> {
        const request = await readFields(exchange, ["prompt"], ["context"]);
        await sendResult(exchange, async (caller) => ({ draft: await drafter.draft(request, caller) }));
      },
    },
  ];
}
