/** A schema's `pattern` is meant to be ECMAScript, and is often written for the service's own language. */

/** With no `m` flag, `^` and `$` mean the same as these. */
const ANCHORS: Record<string, string> = { A: "^", z: "$", Z: "$" };

/** What a pattern without the `u` flag would take for plain letters: `\p{L}`, `\h`, `\Q…\E`, `[[:alpha:]]`. */
const MISREAD = /(?<!\\)(\\\\)*\\([pPx]\{|[AzZhHRQGKX])|\[:\^?[a-z]+:\]/;

/** The `u` flag refuses other languages' anchors, and an escape that is not needed, as in `\_` or `\-`. */
function respelled(pattern: string): string {
  return pattern.replace(/\\(.)/gs, (whole, char: string) => {
    const isPunctuation = /[ -/:-@[-`{-~]/.test(char);
    return isPunctuation ? `\\x${char.charCodeAt(0).toString(16)}` : (ANCHORS[char] ?? whole);
  });
}

function attempt(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

const compiled = new Map<string, RegExp | undefined>();

/** Gives nothing for syntax that JavaScript lacks. Many patterns are valid only without `u`. */
export function compilePattern(pattern: string): RegExp | undefined {
  if (!compiled.has(pattern)) {
    const plain = respelled(pattern);
    const strict = attempt(pattern, "u") ?? attempt(plain, "u");
    compiled.set(pattern, strict ?? (MISREAD.test(plain) ? undefined : attempt(plain, "")));
  }
  return compiled.get(pattern);
}
