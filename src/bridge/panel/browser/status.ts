import { setText } from "./page.js";

let phase = "";

/** What is under way, or "" for nothing. */
export function showPhase(text: string): void {
  if (text === phase) return;
  phase = text;
  say("");
}

/** What has just happened. With "" it is taken back, once it has stopped being true of what is on the screen. */
export function say(text: string): void {
  setText("status", text || phase);
}
