type Storage = Pick<typeof localStorage, 'getItem' | 'setItem' | 'removeItem'>;

function open(): Storage {
  try {
    return localStorage;
  } catch {
    const items = new Map<string, string>();
    return {
      getItem: (name) => items.get(name) ?? null,
      setItem: (name, value) => items.set(name, value),
      removeItem: (name) => items.delete(name),
    };
  }
}

/** The origin's storage. In a browser that blocks it, this lasts until the tab is reloaded. */
export const storage = open();
