import { partsOf } from '../ingest/formats/content.js';
import type { KnownSecrets } from '../ingest/known-secrets.js';
import { redact, redactSeen } from '../text/redact.js';
import { timeSlicer } from '../util/pace.js';
import type { TrackedMessage } from './align.js';

/**
 * The secrets that have been recognised in a conversation. A later message may repeat one without the name that gave
 * it away. They are held in memory only.
 */
export class SessionSecrets {
  readonly seen = new Set<string>();
  private hasScannedHistory = false;

  constructor(private readonly known: Pick<KnownSecrets, 'blank'>) {}

  /** Finds the secrets in the new messages, or on the first call in all of them. */
  async scan(messages: TrackedMessage[]): Promise<void> {
    const pause = timeSlicer();
    for (const { message, unstored } of messages) {
      if (this.hasScannedHistory && !unstored) continue;
      for (const { text } of partsOf(message.role, message.content)) redact(text, this.seen);
      await pause();
    }
    this.hasScannedHistory = true;
  }

  redact(text: string): string {
    return this.known.blank(redactSeen(redact(text, this.seen), this.seen));
  }
}
