const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** A character by its number in hex or in decimal, or by its name. */
const ENTITY = /&(?:#x([\da-f]{1,5})|#(\d{1,6})|(\w+));/gi;

/** An `<input>` or a `<meta>`, with its attributes as one text. Within quotes a `>` does not end it. */
const FIELD_TAG = /<(?:input|meta)\s((?:[^<>"']|"[^"]*"|'[^']*')*)>/gi;

/** One of the attributes that matter, with its value in double quotes, in single ones or bare. */
const ATTRIBUTE = /(?<![\w-])(name|value|content)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))/gi;

function decodeEntities(text: string): string {
  return text.replace(ENTITY, (entity, hex?: string, decimal?: string, name = "") => {
    if (hex ?? decimal) return String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal));
    return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] ?? entity) : entity;
  });
}

/** The named values of a page's `<input>` and `<meta>` tags, in order. That is where frameworks put a CSRF token. */
export function fieldsOf(html: string): [name: string, value: string][] {
  return [...html.matchAll(FIELD_TAG)].flatMap(([, inside = ""]) => {
    const pairs = inside.matchAll(ATTRIBUTE);
    const attributes = new Map(
      [...pairs].map(([, key = "", a, b, c]) => [key.toLowerCase(), decodeEntities(a ?? b ?? c ?? "")]),
    );
    const [name, value] = [attributes.get("name"), attributes.get("value") ?? attributes.get("content")];
    return name && value !== undefined ? [[name, value] as [string, string]] : [];
  });
}
