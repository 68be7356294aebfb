import PQueue from 'p-queue';

/** Puts the posts and the erasure of a session in order. A post stores in many steps, and no erasure falls between them. */
export class Posts {
  private readonly queues = new Map<string, PQueue>();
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

  inTurn<Result>(session: string, work: () => Promise<Result>): Promise<Result> {
    const queue =
      this.queues.get(session) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.queues.delete(session));
    this.queues.set(session, queue);
    return queue.add(work);
  }

  /** Runs `erase` once the session's posts have stored. Those that are still being read will store nothing. */
  erasing<Result>(session: string, erase: () => Promise<Result>): Promise<Result> {
    return this.inTurn(session, async () => {
      const result = await erase();
      for (const erased of this.underWay) erased.add(session);
      return result;
    });
  }
}
