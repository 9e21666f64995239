/** Who sends a request, as far as the steps that signed its sender up and in can be traced. */
import { namesIn } from "../../core/template.js";
import { isRepeatable } from "../../criteria/answers.js";
import { routeOf } from "../../effects/places.js";
import type { RequestStep } from "../../model/drill.js";
import { type JsonPath, keyOf, leavesOf } from "../../util/json.js";
import { capturedBy, namesSentBy } from "../names-used.js";
import { type Headers, isCredential } from "./credentials.js";

/** An account that is only signed in to may have been seeded with any rights. */
const SIGN_IN = /(sessions?|log[-_]?in|sign[-_]?in|tokens?|auth\w*|jwt)\W*$/i;

/** The fields in which two equal users differ. */
export const PERSONAL =
  /^((user|first|last|full|display|given|family|nick)?_?name|e?_?mail(_?address)?|user|login|handle|phone(_?number)?)$/i;

export const SECRET = /pass|secret/i;

/** The fields of a sign-up that say what kind of user it makes. */
export const ROLE = /role|type|kind/i;

/** Any user of such a kind may touch what the others have made. */
const STAFF = /admin|staff|root|super|moderat|manager|operator|support|editor|employee|agent/i;

interface Field {
  key: string;
  /** In lower case, and empty for a secret. */
  text: string;
}

/** The name of a role is not that of a person. */
export function fieldAt(path: JsonPath): string {
  const [key, holder] = [keyOf(path), keyOf(path.slice(0, -1))];
  return key === "name" && ROLE.test(holder) ? holder : key;
}

export function fieldsOf({ json = null, form }: RequestStep): Field[] {
  return leavesOf([json, { ...form }]).flatMap(({ leaf, path }) =>
    leaf === null ? [] : { key: fieldAt(path), text: SECRET.test(keyOf(path)) ? "" : String(leaf).toLowerCase() },
  );
}

const personOf = (step: RequestStep): string[] =>
  fieldsOf(step).flatMap(({ key, text }) => (PERSONAL.test(key) ? text : []));

function mentions(step: RequestStep, person: string[]): boolean {
  const said = fieldsOf(step).flatMap(({ text }) => [text, ...text.split(/\s*[,;]\s*/)]);
  return person.some((text) => step.path.toLowerCase().includes(text) || said.includes(text));
}

/** All that a sign-up says, but for who it is. The domain of an address may decide where its user belongs. */
export function termsOf(signUp: RequestStep): string {
  const fields = fieldsOf(signUp).map(
    ({ key, text }) => `${key}=${PERSONAL.test(key) ? text.replace(/^[^@]*/, "") : text}`,
  );
  return [signUp.method, signUp.path, JSON.stringify(signUp.headers), ...fields.sort()].join(" ");
}

export function looksLikeStaff(signUp: RequestStep): boolean {
  return [signUp.path, ...fieldsOf(signUp).flatMap(({ key, text }) => [key, text])].some((words) => STAFF.test(words));
}

/** Who is who, by the steps that came before a request. */
export class Users {
  constructor(
    private readonly steps: RequestStep[],
    private readonly credentials: string[],
  ) {}

  sourceOf(name: string): RequestStep | undefined {
    return this.steps.findLast((step) => capturedBy([step]).includes(name));
  }

  /** The step that gave out the credentials among these headers. */
  signInOf(headers: Headers = {}): RequestStep | undefined {
    const [name] = namesIn(this.#credentialsIn(headers));
    const source = name === undefined ? undefined : this.sourceOf(name);
    const isTraced = source && this.#credentialsIn(source.headers).length === 0 && personOf(source).length > 0;
    return isTraced && !namesSentBy(source).some((used) => used.startsWith("vars.")) ? source : undefined;
  }

  /** The steps by which the holder of these headers got an account, and signed in to it. */
  accountOf(headers?: Headers): RequestStep[] {
    const signIn = this.signInOf(headers);
    if (!signIn) return [];
    const signUp = this.steps.find((step) => mentions(step, personOf(signIn))) ?? signIn;
    const isOwnDoing = this.#credentialsIn(signUp.headers).length === 0 && !SIGN_IN.test(routeOf(signUp));
    return isOwnDoing ? [signUp, signIn] : [];
  }

  /** Whether somebody else sent the step, and it says nothing of the account. A value from a read may be anybody's id. */
  isApart(step: RequestStep, account: RequestStep[]): boolean {
    const person = account.flatMap(personOf);
    const signIn = this.#credentialsIn(step.headers).length > 0 ? this.signInOf(step.headers) : step;
    const sources = namesSentBy(step).flatMap((name) => this.sourceOf(name) ?? []);
    const isNamed = !signIn || mentions(signIn, person) || mentions(step, person);
    return !isNamed && sources.every((source) => !isRepeatable(source) && !account.includes(source));
  }

  #credentialsIn(headers: Headers = {}): string[] {
    return Object.entries(headers).flatMap(([name, value]) => (isCredential(name, this.credentials) ? value : []));
  }
}
