import type { Fitter } from '../compaction/fitter.js';
import type { Usage } from '../context/usage.js';
import { eraseSession, purgeNote } from '../erasure/erase.js';
import { lastVersionOf } from '../erasure/history.js';
import type { Posts } from '../ingest/posts.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import type { Maintenance } from '../maintenance/maintenance.js';
import type { HandEdits } from '../notes/hand-edits.js';
import type { MemoryStore } from '../notes/store.js';
import { getSession } from '../storage/sessions/sessions.js';
import type { Sync } from '../sync/sync.js';
import { currentNote, type ExpectedRevision } from './current-note.js';

export interface ErasureDependencies {
  store: MemoryStore;
  handEdits: Pick<HandEdits, 'check' | 'checkAll' | 'problems'>;
  usage: Pick<Usage, 'flush'>;
  posts: Pick<Posts, 'erasing'>;
  extraction: Pick<ExtractionScheduler, 'abortThenRun'>;
  fitter: Pick<Fitter, 'eraseSession'>;
  sync: Pick<Sync, 'abortAfterErasure'>;
  maintenance: Pick<Maintenance, 'scrubAfterErasure'>;
  /** Reads what agents have written but not yet handed over. */
  catchUp(): Promise<void>;
}

/** Erases a note or a session for good, and stops the work under way from writing its text back. */
export class ErasureService {
  constructor(private readonly deps: ErasureDependencies) {}

  /** Also works on a note that is already forgotten. */
  async purgeNote(id: string, ifRevision: ExpectedRevision): Promise<ReturnType<typeof purgeNote>> {
    const { store } = this.deps;
    this.prepare();
    const purged = purgeNote(store, lastVersionOf(store, id) ?? currentNote(this.deps, id, ifRevision));
    await this.removeCopies();
    return purged;
  }

  /** Returns the ids of the notes that only this session supported, which go with it. */
  async eraseSession(id: string): Promise<string[]> {
    const { store, posts, extraction, fitter, catchUp } = this.deps;
    const erase = (): string[] => {
      const session = getSession(store.db, id);
      this.prepare();
      fitter.eraseSession(session);
      return eraseSession(store, session);
    };
    // What an agent has written to its file by now would otherwise come in a moment later.
    await catchUp();
    const forgotten = await posts.erasing(id, () => extraction.abortThenRun(id, erase));
    await this.removeCopies();
    return forgotten;
  }

  private prepare(): void {
    const { store, handEdits, usage } = this.deps;
    // An index or a page with a hand edit that has not been read yet would be left as it is, with the erased words.
    handEdits.checkAll();
    store.assertWritable();
    // The search terms that found a note would otherwise be written after the erasure.
    usage.flush();
  }

  private async removeCopies(): Promise<void> {
    await Promise.all([this.deps.sync.abortAfterErasure(), this.deps.maintenance.scrubAfterErasure()]);
  }
}
