/** Other services over HTTP. */
import { isOwnUrl } from "../own-url.js";
import { type KnownVariable, roleOf } from "../variables.js";
import { type Evidence, field, type Outside } from "./outside.js";

/** Providers whose SDKs know their own address. */
const PROVIDER = /\b(stripe|twilio|sendgrid|resend|postmark|mailgun|openai|anthropic|braintree|paypal|adyen|plaid)\b/;

/** A name that says "the address under which an API is called". */
const BASE_URL = /^(\w+?)_(API_(BASE(_UR[LI])?|UR[LI]|ENDPOINT|ROOT)|BASE_UR[LI]|SERVICE_UR[LI])$/;

/** URLs by which the service knows its callers, and those that only a browser is sent to. */
const NOT_CALLED =
  /PUBLIC|FRONTEND|CLIENT_|CORS|ORIGIN|CALLBACK|REDIRECT|SUCCESS|CANCEL|RETURN|LOGO|^VITE_|^REACT_APP_|CDN|ASSET|STATIC|MEDIA|^WEB_/;

/** `pricing-api` for `PRICING_API_URL`. The suffix keeps it clear of the names that are taken. */
function nameFor(variable: string): string {
  return `${variable.replace(/(_(API|SERVICE|BASE))*(_UR[LI]|_ENDPOINT|_HOST|_ROOT)?$/, "").toLowerCase()}-api`;
}

const isProviders = (name: string): boolean => PROVIDER.test(name.toLowerCase().replaceAll("_", " "));

/** As Stripe's SDK takes it: a host, a port and a protocol. */
function byHost({ name, from }: KnownVariable, variables: KnownVariable[]): Outside[] {
  const family = /^(\w+)_HOST$/.exec(name)?.[1];
  const has = (part: string): boolean => variables.some((other) => other.name === `${family}_${part}`);
  if (!family || !(isProviders(family) || /._API$/.test(family)) || !has("PORT")) return [];
  const api = nameFor(name);
  const values = { HOST: field(api, "host"), PORT: field(api, "port"), PROTOCOL: "http", SCHEME: "http" };
  const env = Object.entries(values)
    .filter(([part]) => has(part))
    .map(([part, value]) => ({ name: `${family}_${part}`, value, note: from }));
  return [{ name: api, type: "http", from, env }];
}

/** One that is plainly an API's gets a stub. Any other URL may be a link that the service only shows. */
export function findApis({ variables }: Evidence): Outside[] {
  return variables.flatMap((variable): Outside[] => {
    const { name, from, scheme = "" } = variable;
    if (NOT_CALLED.test(name) || roleOf(variable) || isOwnUrl(variable, variables)) return [];
    const isHttp = /^https?$/.test(scheme);
    const isBase =
      (isHttp || !scheme) && (BASE_URL.test(name) || (isProviders(name) && /^[A-Z]+_(UR[LI]|ENDPOINT)$/.test(name)));
    if (!isBase && !isHttp) return byHost(variable, variables);
    const api = nameFor(name);
    return [
      { name: api, type: "http", from, env: [{ name, value: field(api, "url"), note: from }], isLeftOut: !isBase },
    ];
  });
}

/** The providers that the service has an SDK of, and that nothing stands in for. */
export function unredirectedProviders(packages: string[], found: Outside[]): string[] {
  const providers = new Set(packages.flatMap((name) => PROVIDER.exec(name)?.[0] ?? []));
  return [...providers].filter(
    (provider) => !found.some(({ name, isLeftOut }) => !isLeftOut && name.includes(provider)),
  );
}
