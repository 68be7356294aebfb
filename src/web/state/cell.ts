import { useLayoutEffect, useState } from 'preact/hooks';

/** A value outside the component tree. A component that reads it with `useCell` renders again when it changes. */
export class Cell<Value> {
  readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, setSeen] = useState(cell.value);
  useLayoutEffect(() => {
    const listener = () => setSeen(cell.value);
    cell.listeners.add(listener);
    listener();
    return () => void cell.listeners.delete(listener);
  }, [cell]);
  return cell.value;
}
