import type { Entry } from "../../history/entry.js";
import { type Listener, type Problem, stream } from "./api.js";
import { confirmVoice } from "./connection.js";
import { expectDraft, offerDraft } from "./editor.js";
import { typedIn } from "./page.js";
import { readable, readableSoFar } from "./readable.js";
import { write } from "./writing/history.js";
import { requestSlot } from "./writing/slot.js";

/** Asks for a draft. Whatever words come are one new entry in the history, however the request ends. */
export async function writeDraft(listener: Listener): Promise<string> {
  const request = { prompt: typedIn("prompt"), context: typedIn("context") };
  requestSlot.seal();
  expectDraft();
  let id: string | undefined;
  let raw = "";
  const receive = (kind: Entry["kind"], text: string): boolean => {
    // The old draft stays until there is something to put in its place.
    if (text.trim() === "") return false;
    const entry = write({ kind, text, context: "" }, id);
    id = entry.id;
    return offerDraft(entry);
  };
  const onText = (text: string): void => {
    raw += text;
    receive("unfinished", readableSoFar(raw));
  };
  try {
    await confirmVoice(listener.signal);
    const { draft } = await stream<{ draft: string }>("/draft", request, { ...listener, onText });
    return receive("draft", draft) ? "Ready to edit." : "The new draft is ready. The text here was left as it is.";
  } catch (error) {
    const { status, code, raw_text = "" } = error as Problem;
    if (status === 422) receive(code === "draft_refused" ? "declined" : "unfinished", readable(raw_text).trim());
    throw error;
  }
}
