/** The value below which `share` (0 to 1) of the samples lie. */
export function percentile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const value = sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
  if (value === undefined) throw new Error("no samples were taken");
  return value;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

/** Prints a Markdown table whose first row is its header. */
export function table(title: string, rows: string[][]): void {
  const [header = [], ...body] = rows;
  const widths = header.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => `| ${widths.map((width, i) => (row[i] ?? "").padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`\n${title}\n\n${[header, rule, ...body].map(line).join("\n")}`);
}

/** `1.2 to 1.4`. */
export function range(samples: number[], digits: number): string {
  return [...new Set([Math.min(...samples), Math.max(...samples)].map((value) => value.toFixed(digits)))].join(" to ");
}
