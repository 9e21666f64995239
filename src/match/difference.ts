/** One way in which a response is not what was wanted. Values are shown as text and are not yet redacted. */
export interface Difference {
  /** `status`, `header location`, `$.items[0].sku`. */
  where: string;
  /** Unset for something that was added. */
  wanted?: string;
  /** Unset for something that is missing. */
  got?: string;
  hint?: string;
}

export function isAddition({ wanted }: Difference): boolean {
  return wanted === undefined;
}
