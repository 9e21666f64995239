import type { Entry } from "../../../history/entry.js";
import { element } from "../page.js";
import { tabShelf } from "../shelf.js";
import { announce, entries, search, write } from "./history.js";
import { save } from "./outbox.js";

/** In characters. Typing over a selection this long starts a new entry, so that the old one keeps it. */
const WORTH_KEEPING = 40;

/** The fields that show one entry. Typing never changes an entry that was put there: it starts a new one. */
class Slot {
  entry: Entry | undefined;
  /** Whether typing made the entry, and may go on changing it. */
  private open = false;
  private key: string | undefined;
  private readonly text: HTMLTextAreaElement;
  private readonly context: HTMLTextAreaElement | undefined;

  constructor(
    private readonly typedKind: "request" | "edited",
    textId: string,
    contextId?: string,
  ) {
    this.text = element(textId);
    this.context = contextId === undefined ? undefined : element<HTMLTextAreaElement>(contextId);
    for (const field of [this.text, this.context]) {
      field?.addEventListener("beforeinput", () => {
        if (field.selectionEnd - field.selectionStart >= WORTH_KEEPING) this.seal();
      });
      field?.addEventListener("input", () => this.typed());
    }
  }

  takes({ kind }: Entry): boolean {
    return (kind === "request") === (this.typedKind === "request");
  }

  show(entry: Entry): void {
    // Setting the same value again would drop the caret and the selection.
    if (this.text.value !== entry.text) this.text.value = entry.text;
    if (this.context) this.context.value = entry.context;
    this.seal();
    this.hold(entry);
  }

  /** Leaves the entry as it is now. */
  seal(): void {
    this.open = false;
  }

  /** Shows what this tab showed before a reload, or else the last writing of any tab. It never replaces typing. */
  async restore(voice: string): Promise<void> {
    this.key = `shown ${voice} ${this.typedKind}`;
    // The bridge may have come back with another state folder.
    if (this.entry) return save(this.entry);
    const mine = (): Entry[] => entries().filter((entry) => this.takes(entry));
    const id = tabShelf.get(this.key);
    const latest = (): Entry[] => mine().sort((a, b) => (a.changed_at < b.changed_at ? 1 : -1));
    const found =
      (id && (await search(() => mine().find((entry) => entry.id === id)))) ||
      // A refusal in the place of the draft would look as if the draft were lost.
      (await search(() => latest().find(({ kind }) => kind !== "declined"))) ||
      latest()[0];
    if (found && !this.entry) this.show(found);
  }

  private typed(): void {
    const content = { kind: this.typedKind, text: this.text.value, context: this.context?.value ?? "" };
    this.hold(write(content, this.open ? this.entry?.id : undefined));
    this.open = true;
  }

  private hold(entry: Entry): void {
    this.entry = entry;
    if (this.key) tabShelf.set(this.key, entry.id);
    announce();
  }
}

export const requestSlot = new Slot("request", "prompt", "context");
export const draftSlot = new Slot("edited", "draft");
