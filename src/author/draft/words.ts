/** `orderId`, `order_id` and `X-Order-ID` all end in `order`, `id`. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Good enough to tie `/orders` to `orderId`, and to name a variable. */
export function singular(word: string): string {
  return word
    .replace(/ies$/, "y")
    .replace(/(ss|x|ch|sh)es$/, "$1")
    .replace(/([^su])s$/, "$1");
}

/** The first of `name`, `name2`, `name3`… that is not taken. */
export function freeName(name: string, isTaken: (candidate: string) => boolean, joiner = ""): string {
  let candidate = name;
  for (let count = 2; isTaken(candidate); count++) candidate = `${name}${joiner}${count}`;
  return candidate;
}
