import { count, element, enable, setText } from "./page.js";

const field = element<HTMLTextAreaElement>("draft");
/** What the last replacement pushed out. It may hold the user's edits, so it stays one click away. */
let previous = "";

/** Replaces the draft, keeping the old text for "Previous text". */
export function startDraft(text: string): void {
  previous = field.value || previous;
  element("previous").hidden = previous === "";
  setDraft(text);
}

export function setDraft(text: string): void {
  field.value = text;
  refresh();
}

export function appendToDraft(text: string): void {
  setDraft(field.value + text);
  field.scrollTop = field.scrollHeight;
}

/** While a request runs, typing would be overwritten by its answer. */
export function lockDraft(locked: boolean): void {
  field.readOnly = locked;
  enable("previous", !locked);
}

export function focusDraft(): void {
  field.focus();
}

export function wireEditor(): void {
  field.addEventListener("input", refresh);
  element("previous").addEventListener("click", () => startDraft(previous));
  element("copy").addEventListener("click", copy);
}

function refresh(): void {
  enable("copy", field.value !== "");
  setText("words", field.value ? count(field.value.match(/\S+/g)?.length ?? 0, "word") : "");
}

async function copy(): Promise<void> {
  try {
    await navigator.clipboard.writeText(field.value);
    setText("status", "Copied.");
  } catch {
    field.select();
    setText("status", "The browser would not copy it. It is selected: press Ctrl+C.");
  }
}
