import { setImmediate as nextTurn } from "node:timers/promises";

/** About a millisecond of copying. */
const SLICE_BYTES = 1024 * 1024;

/** `Buffer.concat`, in slices between which the event loop runs. */
export async function joinBytes(parts: Buffer[]): Promise<Buffer> {
  const joined = Buffer.allocUnsafe(parts.reduce((sum, { length }) => sum + length, 0));
  let [filled, pauseAt] = [0, SLICE_BYTES];
  for (const part of parts) {
    for (let start = 0; start < part.length; start += SLICE_BYTES) {
      filled += part.copy(joined, filled, start, start + SLICE_BYTES);
      if (filled < pauseAt) continue;
      pauseAt = filled + SLICE_BYTES;
      await nextTurn();
    }
  }
  return joined;
}
