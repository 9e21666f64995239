/**
 * Gives each of `count` patterns an item of its own that fits it, or `undefined` if that cannot be done. Taking the
 * first fit is not enough, since a placeholder may take the only item that a literal could have had.
 */
export function pairUp(count: number, fits: (pattern: number, item: number) => boolean): number[] | undefined {
  const items = Array.from({ length: count }, (_, index) => index);
  const owners = new Map<number, number>();

  function seat(pattern: number, tried: Set<number>): boolean {
    const makesRoom = (item: number): boolean => {
      const owner = owners.get(item);
      if (owner === undefined || tried.has(item) || !fits(pattern, item)) return false;
      return seat(owner, tried.add(item));
    };
    const item = items.find((free) => !owners.has(free) && fits(pattern, free)) ?? items.find(makesRoom);
    if (item !== undefined) owners.set(item, pattern);
    return item !== undefined;
  }

  if (!items.every((pattern) => seat(pattern, new Set()))) return undefined;
  return [...owners].sort(([, a], [, b]) => a - b).map(([item]) => item);
}
