/** One of the browser's storages. It may be full or blocked, so what it refuses is held until the page closes. */
class Shelf {
  private readonly refused = new Map<string, string>();

  /** A blocked storage throws as soon as it is named, hence the function. */
  constructor(private readonly storage: () => Storage) {}

  get(key: string): string | undefined {
    return this.refused.get(key) ?? this.attempt((storage) => storage.getItem(key)) ?? undefined;
  }

  /** Returns whether the browser took it. */
  set(key: string, value: string): boolean {
    this.refused.set(key, value);
    this.attempt((storage) => {
      storage.setItem(key, value);
      this.refused.delete(key);
    });
    return !this.refused.has(key);
  }

  remove(key: string): void {
    this.refused.delete(key);
    this.attempt((storage) => storage.removeItem(key));
  }

  keys(): string[] {
    return this.attempt(Object.keys) ?? [];
  }

  private attempt<Result>(use: (storage: Storage) => Result): Result | undefined {
    try {
      return use(this.storage());
    } catch {
      return undefined;
    }
  }
}

/** Outlives a reload. */
export const tabShelf = new Shelf(() => sessionStorage);
/** Outlives the tab. Whatever is next served from this port can read it, so nothing should stay here for long. */
export const browserShelf = new Shelf(() => localStorage);
