/** Which variables can tell a process that it is being drilled. */

import { changesElsewhere } from "../../criteria/effects.js";
import type { Config } from "../../model/config.js";
import { dependenciesIn } from "../../project/world-names.js";

const DRILL_NAME = /(^|_)(fire_?)?drill(s|ed|ing)?(_|$)/i;
/** These tell only as a switch: `TEST_USER_PASSWORD` is ordinary set-up. */
const SWITCH_NAME = /(^|_)(test(s|ing)?|ci|chaos|mock(s|ed)?|fake|stub(s|bed)?|bypass|simulate)(_|$)/i;
const SWITCHED_ON = /^(1|true|yes|on|enabled?)$/i;
const SWITCHES_CHECKS_OFF =
  /(?=.*(^|_)(skip|disabled?|ignore|no|always|force)(_|$)).*(^|_)(health(z|y|checks?)?|read(yz?|iness)|live(z|ness)?|probes?)(_|$)/i;
const MODE_NAME = /(^|_)(env(ironment)?|mode|stage|profiles?)(_|$)/i;
const MODE_VALUE = /\b(test(ing)?|ci|drill|mock|fake|stub)\b/i;
const PRELOADS = /^(LD_PRELOAD=|NODE_OPTIONS=(.*\s)?(-r|--require|--import|--(experimental-)?loader)\b)/;

/** `STRIPE_MODE=test`, `STRIPE_TEST_MODE=true`. The first group is whose mode it is. */
const TEST_ACCOUNT = /^(\w+?)_(?:(?:api_)?(?:mode|env|environment)=test(?:ing)?|test(?:_?mode)?=(?:1|true|yes|on))$/;

/** Those whose accounts have a test mode, or whose SDKs label what they send with one. */
const PROVIDERS =
  /^(stripe|paypal|braintree|adyen|square|mollie|klarna|paddle|razorpay|paystack|chargebee|recurly|gocardless|lemon_?squeezy|plaid|twilio|vonage|sendgrid|mailgun|postmark|resend|shippo|easypost|docusign|avalara|taxjar|sentry|rollbar|bugsnag|honeybadger|dd|datadog)$/;

/** A dependency may be given any name, and that must not make the service's own mode somebody else's. */
const OWN =
  /^(node|bun|deno|app|application|api|service|server|worker|run|rails|rack|flask|django|mix|go|gin|spring|dotnet|aspnetcore)$/;

/** Whether it chooses the test account at a third party, which the service goes on calling as before. */
function isTestAccount(name: string, value: string, { dependencies }: Config): boolean {
  const [, owner] = TEST_ACCOUNT.exec(`${name}=${value}`.toLowerCase()) ?? [];
  if (owner === undefined || OWN.test(owner)) return false;
  const names = dependencies.filter(changesElsewhere).map((one) => one.name.toLowerCase().replaceAll("-", "_"));
  return PROVIDERS.test(owner) || names.includes(owner);
}

export function isTelling(name: string, value: string, config: Config): boolean {
  if (dependenciesIn(value).length > 0) return false;
  const setsMode =
    (MODE_NAME.test(name) && MODE_VALUE.test(value)) || (SWITCH_NAME.test(name) && SWITCHED_ON.test(value));
  if (setsMode && !isTestAccount(name, value, config)) return true;
  return DRILL_NAME.test(name) || SWITCHES_CHECKS_OFF.test(name) || PRELOADS.test(`${name}=${value}`);
}
