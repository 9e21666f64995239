import { call, keepToken, type Listener, type Problem, stream } from "./browser/api.js";
import { appendToDraft, focusDraft, lockDraft, setDraft, startDraft, wireEditor } from "./browser/editor.js";
import { showProblem, showScreen } from "./browser/failure.js";
import { cancelJob, refreshQuietly, retryJob, runJob } from "./browser/job.js";
import { element } from "./browser/page.js";
import { refreshVoice } from "./browser/voice.js";

const REFRESH_EVERY_MS = 5000;

const typedIn = (id: string): string => element<HTMLInputElement>(id).value;

async function writeDraft(listener: Listener): Promise<string> {
  // The old draft stays until there is something to put in its place.
  let begun = false;
  const begin = (): void => {
    if (!begun) startDraft("");
    begun = true;
  };
  const onText = (text: string): void => {
    begin();
    appendToDraft(text);
  };
  const finish = (text: string): void => {
    begin();
    setDraft(text);
    focusDraft();
  };
  lockDraft(true);
  try {
    const request = { prompt: typedIn("prompt"), context: typedIn("context") };
    finish((await stream<{ draft: string }>("/draft", request, { ...listener, onText })).draft);
    return "Ready to edit.";
  } catch (error) {
    const { status, raw_text = "" } = error as Problem;
    if (status === 422) finish(raw_text);
    throw error;
  } finally {
    lockDraft(false);
  }
}

async function rebuildCard(listener: Listener): Promise<string> {
  await stream("/card", undefined, listener);
  return "The voice card is rebuilt.";
}

/** Takes what the link carries, clears it from the address bar and the history, and shows the right screen. */
async function enter(): Promise<void> {
  const link = new URLSearchParams(location.hash.slice(1));
  const [code, token] = [link.get("code"), link.get("token")];
  history.replaceState(null, "", location.pathname);
  try {
    if (token) keepToken(token);
    if (code) keepToken((await call<{ token: string }>("/session", { code })).token);
    await refreshVoice();
    showScreen("desk");
  } catch (problem) {
    showProblem(problem as Problem);
  }
}

function onSubmit(id: string, action: () => void): void {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

wireEditor();
onSubmit("ask", () => runJob(writeDraft));
onSubmit("unlock", () => {
  keepToken(typedIn("token").trim());
  element<HTMLFormElement>("unlock").reset();
  void enter();
});
element("cancel").addEventListener("click", cancelJob);
element("retry").addEventListener("click", retryJob);
element("rebuild").addEventListener("click", () => runJob(rebuildCard));
document.addEventListener("keydown", (event) => {
  if (element("desk").hidden || event.isComposing) return;
  if (event.key === "Escape") cancelJob();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void runJob(writeDraft);
});
addEventListener("hashchange", enter);
setInterval(() => document.hidden || element("desk").hidden || refreshQuietly(), REFRESH_EVERY_MS);
void enter();
