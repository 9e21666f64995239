/** `Map.groupBy`, which Node 20 lacks. Groups are in the order of their first item, and none is empty. */
export function groupBy<T, Key = string>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function unique<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

/** The one of `among` that has the same name. */
export function namesake<T extends { name: string }>({ name }: T, among: readonly T[]): T | undefined {
  return among.find((other) => other.name === name);
}
