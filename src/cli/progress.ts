import type { ProgressEvent } from "../model/history.js";
import { disarm } from "../report/runner-commands.js";
import { shorten } from "../util/text.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const CLEAR_LINE = "\r\u001b[2K";
const REDRAW_MS = 80;

/** Some CI services end a job that has printed nothing for ten minutes. */
const LOG_MS = 180_000;

export interface Progress {
  update(event: ProgressEvent): void;
  stop(): void;
}

/** Says what is under way: in one live line on a terminal, and elsewhere now and then. */
export function showProgress(stream: NodeJS.WriteStream): Progress {
  const isLive = stream.isTTY && process.env.TERM !== "dumb";
  const started = performance.now();
  const running = new Map<string, string>();
  let phase = "Reading the project";
  let total = 0;
  let done = 0;
  let frame = 0;

  const status = (): string => {
    const count = total > 0 ? `${done}/${total} ` : "";
    const doing = [...running.values()].join(" · ") || phase;
    return `${((performance.now() - started) / 1000).toFixed(1)}s ${count}${doing}`.replace(/\p{C}/gu, " ");
  };
  const redraw = (): boolean =>
    stream.write(CLEAR_LINE + shorten(`${FRAMES[frame++ % FRAMES.length]} ${status()}`, (stream.columns || 80) - 1));
  const log = (): boolean => stream.write(disarm(`Still running: ${status()}\n`));
  const timer = (isLive ? setInterval(redraw, REDRAW_MS) : setInterval(log, LOG_MS)).unref();

  return {
    update(event) {
      if (event.kind === "phase") phase = event.text;
      else if (event.kind === "planned") [phase, total, done] = ["Starting the service", event.count, 0];
      else if (event.kind === "started") running.set(event.id, event.name);
      else if (running.delete(event.id)) done = Math.min(total, done + 1);
    },
    stop() {
      clearInterval(timer);
      if (isLive) stream.write(CLEAR_LINE);
    },
  };
}
