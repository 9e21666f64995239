import { readFileSync } from "node:fs";
import { assetPath } from "../asset.js";
import type { Access } from "../http/access.js";
import { readFields } from "../http/body.js";
import { send, sendJson } from "../http/respond.js";
import type { Route } from "../http/route.js";

/** The same for every user, so they need no token. */
const FILES = [
  { path: "/", file: "panel/index.html", type: "text/html" },
  { path: "/panel.css", file: "panel/panel.css", type: "text/css" },
  { path: "/panel.js", file: "panel/panel.browser.js", type: "text/javascript" },
  { path: "/icon.svg", file: "panel/icon.svg", type: "image/svg+xml" },
  { path: "/openapi.yaml", file: "openapi.yaml", type: "application/yaml" },
];

export function panelRoutes(access: Access): Route[] {
  const files = FILES.map(({ path, file, type }): Route => {
    const body = readFileSync(assetPath(file));
    return {
      method: "GET",
      path,
      token: "ignored",
      handle: ({ response }) => send(response, 200, `${type}; charset=utf-8`, body),
    };
  });
  const session: Route = {
    method: "POST",
    path: "/session",
    token: "ignored",
    async handle(exchange): Promise<void> {
      const { code } = await readFields(exchange, ["code"]);
      sendJson(exchange.response, { token: access.redeem(code) });
    },
  };
  return [...files, session];
}
