import type { Entry } from "../../history/entry.js";
import { count, element, enable, onPress, setText } from "./page.js";
import { say } from "./status.js";
import { entries, hasOlder, isBlank, search, watchHistory } from "./writing/history.js";
import { draftSlot } from "./writing/slot.js";

const field = element<HTMLTextAreaElement>("draft");
const LABELS: Partial<Record<Entry["kind"], string>> = { unfinished: "unfinished", declined: "the agent's refusal" };

/** Whether the user has typed here, or chosen another text, since asking for a draft. */
let taken = false;
let withheld: Entry | undefined;

export function expectDraft(): void {
  taken = false;
  withheld = undefined;
  refresh();
}

/** Shows the agent's words, unless that would pull the text from under the user. Returns whether it did. */
export function offerDraft(entry: Entry): boolean {
  const shown = !taken || draftSlot.entry?.id === entry.id;
  withheld = shown ? undefined : entry;
  if (shown) {
    draftSlot.show(entry);
    say("");
    field.scrollTop = field.scrollHeight;
  }
  refresh();
  return shown;
}

export function chooseDraft(entry: Entry | undefined): void {
  if (!entry) return;
  if (entry.id === withheld?.id) withheld = undefined;
  draftSlot.show(entry);
  take();
}

export function wireEditor(): void {
  watchHistory(refresh);
  field.addEventListener("input", take);
  onPress("previous", async () => chooseDraft(await search(previous).catch(() => undefined)));
  onPress("next", () => chooseDraft(next()));
  onPress("reveal", () => {
    chooseDraft(withheld);
    field.focus();
  });
  onPress("copy", copy);
}

function take(): void {
  taken = true;
  say("");
}

/** Newest first. Fragments and refusals are passed over, unless one is the latest: the history lists them all. */
function stops(): Entry[] {
  const drafts = entries().filter((entry) => draftSlot.takes(entry) && !isBlank(entry));
  return drafts.filter(({ kind, text }, index) => text !== field.value && (index === 0 || !LABELS[kind]));
}

function previous(): Entry | undefined {
  return stops().find(({ id }) => id < (draftSlot.entry?.id ?? ""));
}

function next(): Entry | undefined {
  return stops().findLast(({ id }) => id > (draftSlot.entry?.id ?? ""));
}

function refresh(): void {
  const [back, forth] = [previous() !== undefined || hasOlder(), next() !== undefined];
  for (const id of ["previous", "next"]) element(id).hidden = !back && !forth;
  enable("previous", back);
  enable("next", forth);
  enable("copy", field.value !== "");
  element("reveal").hidden = !withheld;
  setText("draft-kind", (draftSlot.entry && LABELS[draftSlot.entry.kind]) ?? "");
  setText("words", field.value ? count(field.value.match(/\S+/g)?.length ?? 0, "word") : "");
}

async function copy(): Promise<void> {
  const text = field.value;
  try {
    await navigator.clipboard.writeText(text);
    if (field.value === text) say("Copied.");
  } catch {
    field.select();
    say("The browser would not copy it. It is selected: press Ctrl+C.");
  }
}
