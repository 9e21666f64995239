/** A CI runner obeys a line of its log that starts with `::` or holds `##[`. A response must not be able to write one. */
export function disarm(output: string): string {
  return output.replace(/^(\s*):(?=:)/gm, "$1\\:").replaceAll("##[", "##\\[");
}
