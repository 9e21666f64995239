/** An element, or its id in index.html. */
type Target = HTMLElement | string;

export function element<Kind extends HTMLElement = HTMLElement>(target: Target): Kind {
  const found = typeof target === "string" ? document.getElementById(target) : target;
  if (!found) throw new Error(`index.html has no #${target}`);
  return found as Kind;
}

/** The one way that text reaches the page, apart from a field's value. Nothing is ever parsed as HTML. */
export function setText(target: Target, text: string): void {
  // Setting the same text again would have a screen reader repeat it.
  if (element(target).textContent !== text) element(target).textContent = text;
}

export function typedIn(field: Target): string {
  return element<HTMLInputElement>(field).value;
}

/** Not `disabled`, which drops the focus: wherever that was moved to, the next key would press something else. */
export function enable(button: Target, enabled: boolean): void {
  element(button).ariaDisabled = String(!enabled);
}

export function onPress(button: Target, action: () => unknown): void {
  element(button).addEventListener("click", () => element(button).ariaDisabled === "true" || action());
}

/** While this holds, the focus is the user's and nothing may move it. */
export function isTyping(): boolean {
  return document.activeElement instanceof HTMLTextAreaElement;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

const SHORT_TIME = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

export function shortTime(iso: string): string {
  return Number.isNaN(Date.parse(iso)) ? iso : SHORT_TIME.format(new Date(iso));
}
