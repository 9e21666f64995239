/** The words of a key or a text in lower case: `database` and `backend` for `DatabaseBackend`. */
export function wordsIn(text: string): string[] {
  const split = text.replace(/(\p{Ll}|\d)(\p{Lu})/gu, "$1 $2").replace(/(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1 $2");
  return split.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** A key in one spelling, however it was cased: `order_id` for `orderId` and `Order-ID`. */
export function snakeCase(key: string): string {
  return wordsIn(key).join("_");
}

const GOOD_NEWS = /^(ok|up|pass|passed|passing|healthy|ready|working|connected|available|success|true)$/i;
const BAD_NEWS =
  /^(down|fail|failed|failing|failure|error|warn|warning|unhealthy|unavailable|unreachable|disconnected|degraded|pending|false|not)$/i;

/** Whether a health check would use the word for something that works. */
export function isGoodNews(word: string): boolean {
  return GOOD_NEWS.test(word);
}

/** Whether a health check would use the word for something that does not. */
export function isBadNews(word: string): boolean {
  return BAD_NEWS.test(word);
}
