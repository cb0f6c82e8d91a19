import { useLayoutEffect, useState } from "preact/hooks";

/** A value that several views show. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Returns what ends the subscription. */
  subscribe(listener: () => void) {
    this.listeners.add(listener);
    return () => {
      this.listeners.delete(listener);
    };
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(store.value);
  useLayoutEffect(() => {
    show(store.value);
    return store.subscribe(() => {
      show(store.value);
    });
  }, [store]);
  return store.value;
}

/** A choice that this browser remembers. */
export function preference(name: string, usual: string) {
  const store = new Store(localStorage.getItem(name) ?? usual);
  store.subscribe(() => {
    localStorage.setItem(name, store.value);
  });
  return store;
}

/** Whether the screen is too narrow for a side bar and for columns. styles/ has the same width. */
const narrowQuery = matchMedia("(max-width: 759px)");
export const isNarrow = new Store(narrowQuery.matches);
narrowQuery.addEventListener("change", () => {
  isNarrow.set(narrowQuery.matches);
});
