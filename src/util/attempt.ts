/** The result, or `undefined` if the work throws: for files and processes, which may go away at any moment. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
