/** The element with this id in index.html. */
export function element<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`index.html has no #${id}`);
  return found as Kind;
}

/** The one way that text reaches the page, apart from a field's value. Nothing is ever parsed as HTML. */
export function setText(id: string, text: string): void {
  const target = element(id);
  // Setting the same text again would have a screen reader repeat it.
  if (target.textContent !== text) target.textContent = text;
}

export function enable(id: string, enabled: boolean): void {
  element<HTMLButtonElement>(id).disabled = !enabled;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
