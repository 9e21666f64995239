import type { Problem } from "./api.js";
import { element, isTyping, setText } from "./page.js";

export function isLocked(): boolean {
  return !element("unlock").hidden;
}

/** Asks for the token. Writing that is on the screen stays there, to be read, edited and copied. */
export function showLock({ code, title, detail }: Problem): void {
  setText("unlock-title", title);
  setText("unlock-detail", code === "token_missing" ? "This tab has not been given it." : detail);
  element("unlock").hidden = false;
  if (element("desk").hidden) element("token").focus();
}

/** For a request of the user's that was turned away: they expect an answer, so the form may come to them. */
export function askForToken(problem: Problem): void {
  showLock(problem);
  if (isTyping()) element("unlock").scrollIntoView({ block: "nearest" });
  else element("token").focus();
}

export function hideLock(): void {
  const stranded = element("desk").hidden || element("unlock").contains(document.activeElement);
  element("unlock").hidden = true;
  element("desk").hidden = false;
  if (stranded) element("prompt").focus();
}
