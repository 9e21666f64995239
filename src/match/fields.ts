const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function decodeEntities(text: string): string {
  return text.replace(
    /&(?:#x([\da-f]{1,5})|#(\d{1,6})|(\w+));/gi,
    (entity, hex?: string, decimal?: string, name = "") => {
      if (hex ?? decimal) return String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal));
      return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] ?? entity) : entity;
    },
  );
}

/** The named values of a page's `<input>` and `<meta>` tags, in order. That is where frameworks put a CSRF token. */
export function fieldsOf(html: string): [name: string, value: string][] {
  return [...html.matchAll(/<(?:input|meta)\s((?:[^<>"']|"[^"]*"|'[^']*')*)>/gi)].flatMap(([, inside = ""]) => {
    const pairs = inside.matchAll(/(?<![\w-])(name|value|content)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))/gi);
    const attributes = new Map(
      [...pairs].map(([, key = "", a, b, c]) => [key.toLowerCase(), decodeEntities(a ?? b ?? c ?? "")]),
    );
    const [name, value] = [attributes.get("name"), attributes.get("value") ?? attributes.get("content")];
    return name && value !== undefined ? [[name, value] as [string, string]] : [];
  });
}
