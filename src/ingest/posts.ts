import { KeyedQueue } from '../util/keyed-queue.js';

/** Runs the posts and the erasure of a session one at a time, so that no erasure falls between two batches of a post. */
export class Posts {
  private readonly queue = new KeyedQueue();
  /** For each post that is under way, the sessions that were erased since it began. */
  private readonly underWay = new Set<Set<string>>();

  /** A post learns its session only once it has been read, so it is told of every erasure until then. */
  async track<Result>(post: (erasedMeanwhile: ReadonlySet<string>) => Promise<Result>): Promise<Result> {
    const erased = new Set<string>();
    this.underWay.add(erased);
    try {
      return await post(erased);
    } finally {
      this.underWay.delete(erased);
    }
  }

  /** Runs `work` once the session's earlier posts and erasures are done. */
  exclusively<Result>(session: string, work: () => Promise<Result>): Promise<Result> {
    return this.queue.run(session, work);
  }

  /** Runs `erase` once the session's posts have stored. Those that are still being read will store nothing. */
  erasing<Result>(session: string, erase: () => Promise<Result>): Promise<Result> {
    return this.exclusively(session, async () => {
      const result = await erase();
      for (const erased of this.underWay) erased.add(session);
      return result;
    });
  }
}
