/** Gives the line, from 1, of each offset in the text. A line ends with LF, CRLF or CR. */
export function lineFinder(text: string): (offset: number) => number {
  const ends = Array.from(text.matchAll(/\r(?!\n)|\n/g), ({ index }) => index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
