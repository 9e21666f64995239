import type { Entry } from "../../history/entry.js";
import type { Problem } from "./api.js";
import { chooseDraft } from "./editor.js";
import { showProblem } from "./failure.js";
import { element, enable, onPress, setText, shortTime } from "./page.js";
import { entries, forget, hasOlder, isBlank, loadHistory, loadOlder, watchHistory } from "./writing/history.js";
import { draftSlot, requestSlot } from "./writing/slot.js";

const NAMES: Record<Entry["kind"], string> = {
  request: "Request",
  draft: "Agent's draft",
  unfinished: "Unfinished",
  declined: "Refusal",
  edited: "Your edit",
};
const PREVIEW_CHARACTERS = 160;

const details = element<HTMLDetailsElement>("history-details");
const list = element("history-list");
/** Rows are changed in place: one that was made anew as a draft streams would lose the focus, or a click. */
const rows = new Map<string, ReturnType<typeof makeRow>>();

export function wireHistoryList(): void {
  watchHistory(refresh);
  details.addEventListener("toggle", () => {
    refresh();
    // For what other tabs have written. If the bridge has gone, the chips say so.
    if (details.open) loadHistory().catch(() => {});
  });
  onPress("older", () => loadOlder().catch(showProblem));
}

function refresh(): void {
  const listed = entries().filter((entry) => !isBlank(entry));
  element("history").hidden = listed.length === 0;
  element("older").hidden = !hasOlder();
  const wanted = new Set(details.open ? listed.map(({ id }) => id) : []);
  for (const [id, { item }] of rows) if (!wanted.has(id) && rows.delete(id)) item.remove();
  if (!details.open) return;
  listed.forEach((entry, index) => {
    const row = rows.get(entry.id) ?? makeRow(entry);
    rows.set(entry.id, row);
    if (list.children[index] !== row.item) list.insertBefore(row.item, list.children[index] ?? null);
    row.update(entry);
  });
}

function makeRow(first: Entry): { item: HTMLElement; update(entry: Entry): void } {
  const item = document.importNode(element<HTMLTemplateElement>("history-row").content, true)
    .firstElementChild as HTMLElement;
  const part = (name: string): HTMLElement => item.querySelector(`.${name}`) as HTMLElement;
  let entry = first;
  onPress(part("open"), () => open(entry));
  onPress(part("delete"), () => remove(entry));
  return {
    item,
    update(latest): void {
      entry = latest;
      const shown = [requestSlot, draftSlot].some((slot) => slot.entry?.id === entry.id);
      setText(part("about"), `${NAMES[entry.kind]}, ${shown ? "on screen" : shortTime(entry.changed_at)}`);
      setText(part("preview"), (entry.text.trim() || entry.context.trim()).slice(0, PREVIEW_CHARACTERS));
      part("open").ariaCurrent = String(shown);
      enable(part("delete"), !shown);
    },
  };
}

function open(entry: Entry): void {
  if (draftSlot.takes(entry)) chooseDraft(entry);
  else requestSlot.show(entry);
  element(draftSlot.takes(entry) ? "draft" : "prompt").scrollIntoView({ block: "nearest" });
}

async function remove({ id }: Entry): Promise<void> {
  if (!confirm("Delete this text for good?")) return;
  try {
    await forget(id);
    // The button has gone with its row.
    if (document.activeElement === document.body) details.querySelector("summary")?.focus();
  } catch (problem) {
    showProblem(problem as Problem);
  }
}
