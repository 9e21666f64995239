import type { Setting } from "../clues.js";
import { spelled } from "../variables.js";
import { type Evidence, field, type Outside, partsOf } from "./outside.js";

const NAME = "mail";

const named = (ending: string): RegExp =>
  new RegExp(`^((\\w+_)?SMTP|(SPRING_|DJANGO_|APP_)?(E?MAIL|MAILER))_(SERVER_|HOST_)?(${ending})$`);

const PARTS = {
  url: named("UR[LI]|DSN|CONNECTION_(URL|STRING)"),
  host: new RegExp(`${named("HOST(NAME)?|SERVER").source}|SMTP_ADDR(ESS)?$`),
  port: named("PORT"),
  user: named("USER(_?NAME)?|LOGIN"),
  password: named("PASS(WORD)?|PWD"),
  tls: named("SECURE|((USE|REQUIRE|ENABLE)_)?(SSL|TLS|STARTTLS)(_AUTO|_TLS)?"),
  // Either would send the mail elsewhere, or ask for TLS.
  empty: named("SERVICE|ENCRYPTION"),
  enabled: named("ENABLED"),
  transport: named("MAILER|DRIVER"),
};

export function findMail({ variables, folder }: Evidence): Outside[] {
  const byScheme = variables.filter(({ scheme = "" }) => /^smtps?\b/.test(scheme));
  const others = variables.filter((it) => !byScheme.includes(it) && !it.scheme);
  const parts = [...byScheme.map((it) => ({ ...it, part: "url" as const })), ...partsOf(PARTS, others)];
  const address = parts.find(({ part }) => part === "url") ?? parts.find(({ part }) => part === "host");
  if (!address) return [];
  const env = parts.flatMap((variable): Setting[] => {
    const { name, part, from: note } = variable;
    if (part === "empty") return variable.isLocal ? [{ name, value: "", note }] : [];
    if (part === "transport") return [{ name, value: "smtp", note }];
    if (part === "enabled") return [{ name, value: spelled(true, variable), note }];
    if (part !== "tls") return [{ name, value: field(NAME, part), note }];
    const isOnIfSet = folder.sources.some(({ text }) => new RegExp(`${name}["']\\) is not None`).test(text));
    return isOnIfSet ? [] : [{ name, value: spelled(false, variable), note }];
  });
  const mail: Outside = { name: NAME, type: "smtp", from: address.from, env };
  if (address.part === "url" || parts.some(({ part }) => part === "port")) return [mail];
  return [
    {
      ...mail,
      isLeftOut: true,
      doubt: `the code reads ${address.name} and no port, so its mail cannot be caught until it does`,
    },
  ];
}
