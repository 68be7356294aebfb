/**
 * What the daemon owes its clients. Each key has the values that it may have: one after an acknowledged write, and
 * two while a write has had no answer. Null is "absent".
 */
export class Ledger {
  acknowledged = 0;
  cutOff = 0;
  private onAcknowledged: (() => unknown) | undefined;
  private readonly allowed = new Map<string, (string | null)[]>();

  async write<Result>(key: string, value: string | null, request: () => Promise<Result>): Promise<Result> {
    this.allowed.set(key, [...(this.allowed.get(key) ?? [null]), value]);
    this.cutOff++;
    const result = await request();
    this.cutOff--;
    this.acknowledged++;
    this.allowed.set(key, [value]);
    this.onAcknowledged?.();
    return result;
  }

  /** Resolves once this many more writes have been acknowledged. */
  after(writes: number): Promise<void> {
    const goal = this.acknowledged + writes;
    return new Promise((resolve) => {
      this.onAcknowledged = () => this.acknowledged >= goal && resolve();
    });
  }

  valueOf(key: string): string | null {
    return this.allowed.get(key)?.at(-1) ?? null;
  }

  /** Returns what is wrong with the values that a restarted daemon has. Later checks expect those values. */
  settle(found: Map<string, string>): string[] {
    return [...new Set([...this.allowed.keys(), ...found.keys()])].flatMap((key) => {
      const value = found.get(key) ?? null;
      const allowed = this.allowed.get(key) ?? [null];
      this.allowed.set(key, [value]);
      return allowed.includes(value)
        ? []
        : `${key} is ${JSON.stringify(value)}, but must be one of ${JSON.stringify(allowed)}`;
    });
  }
}
