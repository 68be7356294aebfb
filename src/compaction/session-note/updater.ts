import type { Logger } from 'pino';
import { ModelFailure } from '../../llm/failure.js';
import type { Model } from '../../llm/model.js';
import type { Database } from '../../storage/database.js';
import { explain } from '../../util/errors.js';
import type { FitCall } from '../fit-call.js';
import { MAX_FAILURES, reachedModel } from '../summary.js';
import { updateSessionNote } from './update.js';

/** An update starts when the conversation has grown by this many tokens, or by this share of the window. */
const GROWTH_TOKENS = 10_000;
const GROWTH_SHARE = 0.2;

/** Has the model update one session's session note in the background, as the conversation grows. */
export class SessionNoteUpdater {
  /** The update that is under way. It never rejects. */
  running: Promise<void> | undefined;
  private growth = 0;
  private failures = 0;

  constructor(private readonly dependencies: { db: Database; model: Model; log: Logger }) {}

  /** Call it after a `fit` that stored new messages. `isCritical`: the window was full enough to be compacted. */
  afterFit(call: FitCall, isCritical: boolean): void {
    const { window } = call;
    if (!this.dependencies.model.isOn || this.failures >= MAX_FAILURES) return;
    for (const { source, estimate } of window.messages) if (source.unstored) this.growth += estimate;
    // An update that starts now would be too late for the compaction that was just made.
    if (this.running || isCritical) return;
    if (this.growth < Math.min(GROWTH_TOKENS, window.usable * GROWTH_SHARE)) return;
    this.growth = 0;
    this.running = this.update(call).finally(() => {
      this.running = undefined;
    });
  }

  private async update({ session, signal }: FitCall): Promise<void> {
    const { db, model, log } = this.dependencies;
    try {
      await updateSessionNote(db, model, session, signal);
      this.failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ModelFailure) || reachedModel(error)) this.failures++;
      log.warn({ cause: explain(error).message }, 'the session note was not updated');
    }
  }
}
