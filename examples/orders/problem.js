/** A failure that the caller is told about in words that they can act on. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} code
   * @param {string} detail
   * @param {unknown} [cause]
   */
  constructor(status, code, detail, cause) {
    super(detail, { cause });
    this.status = status;
    this.code = code;
  }
}
