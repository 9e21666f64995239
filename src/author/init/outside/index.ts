import type { Clues } from "../clues.js";
import type { Hazard } from "../hazards.js";
import { findApis, unredirectedProviders } from "./apis.js";
import { findFiles } from "./files.js";
import { findMail } from "./mail.js";
import { type Evidence, field, type Outside } from "./outside.js";

const MAIL_LIBRARY = /^(nodemailer|flask-mail|fastapi-mail|aiosmtplib)$|gomail|go-mail/;
const OTHER_SERVER = /(SMTP|MAIL|AMQP|RABBIT|KAFKA|NATS|ELASTIC|S3)\w*_(HOST|SERVERS?|BROKERS?|UR[LI]|ENDPOINT)$/;

export function variablesOf(found: Outside[]): string[] {
  return found.flatMap(({ env }) => env.map(({ name }) => name));
}

/** Each variable belongs to the first kind that claims it. Two of one name become one, unless only one is left out. */
export function findOutside(evidence: Evidence): Outside[] {
  const found: Outside[] = [];
  for (const find of [findMail, findFiles, findApis]) {
    const taken = variablesOf(found);
    for (const one of find({
      ...evidence,
      variables: evidence.variables.filter(({ name }) => !taken.includes(name)),
    })) {
      const namesake = found.find(({ name, isLeftOut }) => name === one.name && !isLeftOut === !one.isLeftOut);
      if (namesake) namesake.env.push(...one.env);
      else found.push(one);
    }
  }
  return found;
}

/** The libraries that would call their real provider. */
export function providerHazards(found: Outside[], { packages, fixed }: Clues): Hazard[] {
  const warningOn = (name: string): string =>
    `No variable was found that gives the address for ${name}, so a drill may reach the real provider.`;
  const sdks = unredirectedProviders(packages, found).map((name) => ({
    callsOut: true,
    warning: warningOn(name),
    remedy: `Point the SDK of ${name} at a stub: have the code give it the address in ${name.toUpperCase()}_API_BASE, add \`${name}-api: { type: http }\` under dependencies, and set that variable to ${field(`${name}-api`, "url")} under service.env.`,
  }));
  const mail = found.find(({ type }) => type === "smtp");
  const mailer = packages.find((name) => MAIL_LIBRARY.test(name));
  const remedy = "Have the code read SMTP_HOST and SMTP_PORT, and point them at an smtp dependency under service.env.";
  const isOpen = mailer && !mail && !fixed.some(({ value }) => value === "mail");
  return isOpen ? [...sdks, { warning: warningOn(mailer), remedy }] : sdks;
}

/** What else a drill would still reach. */
export function warningsOnOutside(found: Outside[], { variables }: Evidence): string[] {
  const apis = (isLeftOut: boolean): Outside[] =>
    found.filter((it) => it.type === "http" && !!it.isLeftOut === isLeftOut);
  const [stubs, links] = [apis(false).map(({ name }) => name), variablesOf(apis(true))];
  const handled = [...variablesOf(found.filter(({ isLeftOut }) => !isLeftOut)), ...links];
  const servers = variables.filter(
    ({ name, isLocal }) => isLocal && OTHER_SERVER.test(name) && !handled.includes(name),
  );
  const say = (names: string[], sentence: (list: string) => string): string[] =>
    names.length > 0 ? [sentence(names.join(", "))] : [];
  return [
    ...say(stubs, (list) => `These stubs have no routes yet: ${list}. A run names each call that needs one.`),
    ...say(links, (list) => `Not redirected: ${list}. To stub one, uncomment its lines in the config.`),
    ...say(
      servers.map(({ name }) => name),
      (list) => `A drill would reach the servers that .env names in ${list}. Override them under service.env.`,
    ),
  ];
}
