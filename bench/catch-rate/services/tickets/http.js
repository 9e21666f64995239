/**
 * The parts of Express's request and response that the service uses.
 * @typedef {import("node:http").IncomingMessage & {
 *   params: Record<string, string>, query: Record<string, unknown>, body?: Record<string, unknown>
 * }} Request
 * @typedef {import("node:http").ServerResponse & { status(code: number): Response, json(body: unknown): void }} Response
 * @typedef {(req: Request, res: Response) => Promise<void>} Handler
 */

/** A failure that the caller is told about. */
export class HttpError extends Error {
  /** @param {number} status @param {string} code @param {string} message @param {unknown} [cause] */
  constructor(status, code, message, cause) {
    super(message, { cause });
    this.status = status;
    this.code = code;
  }
}

/** @param {string} what @returns {HttpError} */
export function notFound(what) {
  return new HttpError(404, "not_found", `No such ${what}.`);
}

/** @param {Error & { status?: number }} error @returns {HttpError} */
function toHttpError(error) {
  if (error instanceof HttpError) return error;
  // Express marks what it cannot parse with a 4xx status.
  if (error.status && error.status < 500) return new HttpError(error.status, "bad_request", "Unreadable request.");
  return new HttpError(500, "internal", "Something went wrong.");
}

/** @param {Error} error @param {Request} req @param {Response} res @param {unknown} _next @returns {void} */
export function sendError(error, req, res, _next) {
  const { status, code, message } = toHttpError(error);
  if (status >= 500) console.error(`${req.method} ${req.url} failed:`, error);
  if (status === 401) res.setHeader("WWW-Authenticate", "Bearer");
  if (status === 503) res.setHeader("Retry-After", "1");
  res.status(status).json({ error: code, message });
}
