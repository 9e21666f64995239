import { type Listener, stream } from "./browser/api.js";
import { confirmVoice, watchBridge } from "./browser/connection.js";
import { wireEditor } from "./browser/editor.js";
import { clearProblem } from "./browser/failure.js";
import { wireHistoryList } from "./browser/history-list.js";
import { cancelJob, failedJob, offerRetry, runJob } from "./browser/job.js";
import { followLink, unlockWith } from "./browser/link.js";
import { element, onPress, typedIn } from "./browser/page.js";
import { writeDraft } from "./browser/write-draft.js";
import { watchHistory } from "./browser/writing/history.js";
import { wireOutbox } from "./browser/writing/outbox.js";
import { draftSlot } from "./browser/writing/slot.js";

/** The key code of any key that an input method has taken. Safari ends a composition before its last key arrives. */
const INPUT_METHOD = 229;

async function rebuildCard(listener: Listener): Promise<string> {
  await confirmVoice(listener.signal);
  await stream("/card", undefined, listener);
  return "The voice card is rebuilt.";
}

function onSubmit(id: string, action: () => void): void {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

function onKey(event: KeyboardEvent): void {
  if (element("desk").hidden || event.isComposing || event.keyCode === INPUT_METHOD) return;
  if (event.key === "Escape" && !event.repeat) cancelJob();
  if (event.key !== "Enter") return;
  const shortcut = event.ctrlKey || event.metaKey;
  // A key that is held down asks once.
  if (shortcut || (event.repeat && event.target instanceof HTMLButtonElement)) event.preventDefault();
  if (shortcut && !event.repeat) void runJob(writeDraft);
}

wireOutbox();
wireEditor();
wireHistoryList();
watchHistory(() => draftSlot.entry && offerRetry());
onSubmit("ask", () => runJob(writeDraft));
onSubmit("unlock", () => {
  void unlockWith(typedIn("token").trim());
  element<HTMLFormElement>("unlock").reset();
});
onPress("cancel", cancelJob);
onPress("retry", () => runJob(failedJob() ?? writeDraft));
onPress("rebuild", () => runJob(rebuildCard));
element("prompt").addEventListener("input", () => element("prompt").ariaInvalid && clearProblem());
document.addEventListener("keydown", onKey);
addEventListener("hashchange", followLink);
void followLink().then(watchBridge);
