/**
 * A webhook's signature, over the very bytes that are sent. Each send is signed anew, with its own time.
 *
 * | Scheme     | Headers                                                       |
 * |------------|---------------------------------------------------------------|
 * | `stripe`   | `Stripe-Signature`                                            |
 * | `github`   | `X-Hub-Signature-256`, `X-Hub-Signature`, `X-GitHub-Delivery` |
 * | `standard` | `webhook-id`, `webhook-timestamp`, `webhook-signature`        |
 * | `svix`     | `svix-id`, `svix-timestamp`, `svix-signature`                 |
 * | `hmac`     | The one that the step names                                   |
 */

import { createHmac } from "node:crypto";
import { type Span, UsageError } from "../../../core/errors.js";
import type { Redactor } from "../../../core/redactor.js";
import { asText, renderText, type Scope, soleName } from "../../../core/template.js";
import type { Signing } from "../../../model/drill.js";
import { type HeaderList, headerValues, type Request } from "../../../util/http.js";

/** Shorter, or all small letters, it may be a word that an honest answer holds. */
const DISTINCTIVE = /^(?![a-z]+$).{8,}$/s;

export interface SignOptions {
  scope: Scope;
  redactor: Redactor;
  at: Span;
}

/** A secret from the environment is a leak in any answer. One that the drill has chosen or captured is only hidden. */
function secretOf({ secret: written }: Signing, { scope, redactor, at }: SignOptions): string {
  const secret = renderText(written, scope);
  if (secret === "") throw new UsageError('The secret of "sign" is empty.', { at });
  const name = soleName(written);
  if (name?.startsWith("env.") && DISTINCTIVE.test(secret)) redactor.add(name.slice("env.".length), secret);
  else redactor.conceal({ values: [secret], fields: [] });
  return secret;
}

/** Standard Webhooks hands out its keys in base64. */
function decodedKey(secret: string, at: Span): Buffer {
  const encoded = secret.replace(/^whsec_/, "");
  if (/^[A-Za-z\d+/]{2,}={0,2}$/.test(encoded)) return Buffer.from(encoded, "base64");
  throw new UsageError('For this scheme the secret of "sign" must be base64, with or without whsec_ before it.', {
    at,
  });
}

function headersFor(signing: Signing, request: Request, options: SignOptions): HeaderList {
  const { scope, at } = options;
  const secret = secretOf(signing, options);
  const mac = (algorithm: string, key: string | Buffer, encoding: "hex" | "base64", lead = ""): string =>
    createHmac(algorithm, key)
      .update(lead, "latin1")
      .update(request.body ?? "")
      .digest(encoding);
  const now = String(Math.floor(Date.now() / 1000));
  // A request that is sent again as it was has the same uuid, and so is the same delivery.
  const uuid = asText(scope("uuid"));
  const { scheme, header } = signing;
  switch (scheme) {
    case "stripe":
      return [[header, `t=${now},v1=${mac("sha256", secret, "hex", `${now}.`)}`]];
    case "github":
      return [
        ["x-github-delivery", uuid],
        ["x-hub-signature", `sha1=${mac("sha1", secret, "hex")}`],
        [header, `sha256=${mac("sha256", secret, "hex")}`],
      ];
    case "standard":
    case "svix": {
      const [idHeader, timeHeader] = [header.replace("signature", "id"), header.replace("signature", "timestamp")];
      const [id = `msg_${uuid}`] = headerValues(request.headers, idHeader);
      const [time = now] = headerValues(request.headers, timeHeader);
      return [
        [idHeader, id],
        [timeHeader, time],
        [header, `v1,${mac("sha256", decodedKey(secret, at), "base64", `${id}.${time}.`)}`],
      ];
    }
    case "hmac":
      return [[header, signing.prefix + mac(signing.algorithm, secret, signing.encoding)]];
  }
}

/** A delivery's id or time that the step gives itself is kept. */
export function signRequest(request: Request, signing: Signing, options: SignOptions): Request {
  const isSignature = (name: string): boolean => name === signing.header || name.includes("signature");
  const added = headersFor(signing, request, options).filter(
    ([name]) => headerValues(request.headers, name).length === 0 && !(signing.isWithheld && isSignature(name)),
  );
  return { ...request, headers: [...request.headers, ...added] };
}
