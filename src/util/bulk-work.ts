/**
 * Tracks work that may occupy the writer thread for long, such as a dream or a large import. While any runs, a session
 * that starts is served what is stored, and does not wait for the writer.
 */
export class BulkWork {
  /** Called when `isRunning` has changed. */
  onChange: () => void = () => undefined;
  private running = 0;

  get isRunning(): boolean {
    return this.running > 0;
  }

  /** Returns the function that ends it. Calling that again does nothing. */
  begin(): () => void {
    if (++this.running === 1) this.onChange();
    let hasEnded = false;
    return () => {
      if (hasEnded) return;
      hasEnded = true;
      if (--this.running === 0) this.onChange();
    };
  }

  async run<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const end = this.begin();
    try {
      return await work();
    } finally {
      end();
    }
  }
}
