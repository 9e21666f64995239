/** The key `sign`, which makes a request a webhook. */

import * as z from "zod";
import { soleName } from "../../core/template.js";
import type { RequestSpec, Signing } from "../../model/drill.js";
import { identifying } from "../../policy/common.js";
import { contentOf } from "../../policy/content.js";
import { type Key, key } from "../../schema/key.js";
import { errorAt, readScalar, within } from "../../schema/place.js";
import { headerName, mapping, scalar } from "../../schema/values.js";
import { isObject } from "../../util/json.js";

const SIGNATURE_HEADERS = {
  stripe: "stripe-signature",
  github: "x-hub-signature-256",
  standard: "webhook-signature",
  svix: "svix-signature",
};

const HMAC_KEYS = {
  header: headerName.optional(),
  algorithm: z.enum(["sha256", "sha1", "sha512"]).optional(),
  encoding: z.enum(["hex", "base64"]).optional(),
  prefix: z
    .string()
    .regex(/^[ -~]*$/, "must be text that a header can carry")
    .optional(),
};

export const SIGN_KEY: Key<Signing | undefined, RequestSpec> = key({
  schema: mapping({ scheme: z.enum(["stripe", "github", "standard", "svix", "hmac"]), secret: scalar, ...HMAC_KEYS })
    .optional()
    .describe("Signs the body as a [webhook](#webhooks): `{ scheme, secret }`."),
  read({ scheme, secret, ...options }, place, { headers }) {
    const [stray] = Object.keys(options);
    if (scheme !== "hmac" && stray) throw errorAt(within(place, stray), `Only the scheme hmac takes "${stray}".`);
    const header = scheme === "hmac" ? options.header?.toLowerCase() : SIGNATURE_HEADERS[scheme];
    if (!header) throw errorAt(place, 'The scheme hmac needs a "header" to put the signature in.');
    if (isObject(headers) && Object.keys(headers).some((name) => name.toLowerCase() === header)) {
      const next = 'To send a bad signature, leave "sign" out or give it another secret.';
      throw errorAt(place, `"sign" sets the header ${header}, and so does "headers".`, next);
    }
    const { algorithm = "sha256", encoding = "hex", prefix = "" } = options;
    const common = { secret: readScalar(secret, within(place, "secret")), header };
    return scheme === "hmac" ? { scheme, ...common, algorithm, encoding, prefix } : { scheme, ...common };
  },
  // The guard shows what a request sends, so a secret that is written out counts by its digest.
  policy: identifying(({ secret, ...how }) => ({
    ...how,
    secret: soleName(secret) ? secret : `sha256 ${contentOf(Buffer.from(secret))}`,
  })),
});
