interface Closable {
  close(): Promise<void>;
}

/** Opens all at once. If one fails, those that opened are closed again. */
export async function openAll<T extends Closable>(openers: [string, () => Promise<T>][]): Promise<Map<string, T>> {
  const results = await Promise.allSettled(
    openers.map(async ([name, open]): Promise<[string, T]> => [name, await open()]),
  );
  const opened = new Map(results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : [])));
  const failure = results.find((result) => result.status === "rejected");
  if (!failure) return opened;
  await closeAll(opened);
  throw failure.reason;
}

export async function closeAll(opened: Map<string, Closable>): Promise<void> {
  await Promise.all([...opened.values()].map((item) => item.close()));
}
