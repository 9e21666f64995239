/** The dialects of JSON Schema: which keywords judge a value in each. */

export interface Dialect {
  name: string;
  /** Those that judge a value or apply a schema. */
  keywords: ReadonlySet<string>;
  /** The keys that give a schema its address. */
  ids: string[];
  /** Whether whatever stands beside a `$ref` is ignored. */
  refStandsAlone: boolean;
  /** Where it does not, a value that breaks its `format` is valid. */
  assertsFormat: boolean;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const COMMON = words(`
  $ref type enum format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum required
  items additionalItems minItems maxItems uniqueItems properties patternProperties additionalProperties`);
const SINCE_4 = [...COMMON, ...words("multipleOf minProperties maxProperties allOf anyOf oneOf not")];
const SINCE_6 = [...SINCE_4, ...words("const contains propertyNames")];
const SINCE_7 = [...SINCE_6, ...words("if then else")];
const SINCE_2019 = [
  ...SINCE_7,
  ...words("dependentRequired dependentSchemas minContains maxContains unevaluatedItems unevaluatedProperties"),
];
const SINCE_2020 = [...SINCE_2019, "prefixItems", "$dynamicRef"];

function draft(name: string, id: string, keywords: string[]): Dialect {
  const all = new Set([...keywords, "dependencies"]);
  return { name, keywords: all, ids: [id], refStandsAlone: true, assertsFormat: true };
}

function dated(name: string, keywords: string[]): Dialect {
  return { name, keywords: new Set(keywords), ids: ["$id"], refStandsAlone: false, assertsFormat: false };
}

/** Its formats have the names of later ones and other meanings. */
export const DRAFT_3: Dialect = {
  ...draft("draft 3", "id", [...COMMON, ...words("extends disallow divisibleBy")]),
  assertsFormat: false,
};

/** Also that of Swagger 2.0. Documents use the keywords of later drafts in it, and mean them. */
export const OPENAPI_3_0: Dialect = { ...draft("OpenAPI 3.0", "$id", SINCE_2020), ids: ["$id", "id"] };

export const OPENAPI_3_1: Dialect = { ...dated("OpenAPI 3.1", SINCE_2020), assertsFormat: true };

const BY_ADDRESS: [RegExp, Dialect][] = [
  [/^json-schema\.org\/draft-03\//, DRAFT_3],
  [/^json-schema\.org\/draft-0[45]\//, draft("draft 4", "id", SINCE_4)],
  [/^json-schema\.org\/draft-06\//, draft("draft 6", "$id", SINCE_6)],
  [/^json-schema\.org\/draft-07\//, draft("draft 7", "$id", SINCE_7)],
  [/^json-schema\.org\/draft\/2019-09\/schema/, dated("draft 2019-09", [...SINCE_2019, "$recursiveRef"])],
  [/^json-schema\.org\/draft\/2020-12\/schema/, dated("draft 2020-12", SINCE_2020)],
  [/^spec\.openapis\.org\/oas\/3\.[12]\/dialect\//, OPENAPI_3_1],
];

/** The published dialect that a `$schema` names. */
export function dialectAt(address: string): Dialect | undefined {
  const bare = address.replace(/^https?:\/\//, "");
  return BY_ADDRESS.find(([pattern]) => pattern.test(bare))?.[1];
}

const UNEVALUATED = words("unevaluatedItems unevaluatedProperties");
const APPLICATOR = words(`
  items prefixItems additionalItems contains properties patternProperties additionalProperties propertyNames
  dependentSchemas allOf anyOf oneOf not if then else`);

function vocabularyOf(keyword: string, base: Dialect): string {
  if (keyword.startsWith("$")) return "core";
  if (keyword === "format") return "format";
  if (UNEVALUATED.includes(keyword)) return base.keywords.has("prefixItems") ? "unevaluated" : "applicator";
  return APPLICATOR.includes(keyword) ? "applicator" : "validation";
}

/** The dialect of a meta-schema that builds on `base`, and lists these addresses under `$vocabulary`. */
export function withVocabularies(base: Dialect, name: string, addresses: string[]): Dialect {
  const listed = addresses.flatMap((one) => /^https:\/\/json-schema\.org\/draft\/.*\/vocab\/(.*)/.exec(one)?.[1] ?? []);
  const kept = ["core", ...listed.map((one) => one.replace(/^format-.*/, "format"))];
  const keywords = new Set([...base.keywords].filter((keyword) => kept.includes(vocabularyOf(keyword, base))));
  return { ...base, name, keywords, assertsFormat: listed.includes("format-assertion") };
}
