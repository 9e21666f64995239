/** A blank line, which ends an event, or the start of a line of data. */
const MARK = /\r\n\r\n|\n\n|\r\r|(?<=[\r\n])data/g;

/** A mark that a chunk's end cuts in two starts within this many characters of that end. */
const OVERLAP = "\ndat".length;

/**
 * Takes the chunks of an event stream in turn, and looks at each once. With the chunk that completes `count` events,
 * it gives how many of that chunk's bytes belong to them. Comments are no events.
 */
export function eventCounter(count: number): (chunk: Buffer) => number | undefined {
  let [tail, hasData, seen] = ["\n", false, 0];
  return (chunk) => {
    const text = tail + chunk.toString("latin1");
    for (const { index, 0: mark } of text.matchAll(MARK)) {
      const length = index + mark.length - tail.length;
      if (length <= 0) continue;
      if (mark !== "data" && hasData && ++seen === count) return length;
      hasData = mark === "data";
    }
    tail = text.slice(-OVERLAP);
    return undefined;
  };
}
