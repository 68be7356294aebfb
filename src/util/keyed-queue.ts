import PQueue from 'p-queue';

/** Runs the work of one key in order, one piece at a time. Different keys do not wait for each other. */
export class KeyedQueue {
  private readonly queues = new Map<string, PQueue>();

  run<Result>(key: string, work: () => Result | Promise<Result>): Promise<Result> {
    // The work starts after the caller's own synchronous code, which may be inside a transaction.
    return this.queueOf(key).add(() => Promise.resolve().then(work));
  }

  /** Whether work of this key is running or waiting. */
  has(key: string): boolean {
    return this.queues.has(key);
  }

  /** Waits for the keys that have work now. */
  async onIdle(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.onIdle()));
  }

  private queueOf(key: string): PQueue {
    const queue = this.queues.get(key) ?? new PQueue({ concurrency: 1 }).once('idle', () => this.queues.delete(key));
    this.queues.set(key, queue);
    return queue;
  }
}
