import { visibleScopes } from '../notes/layout.js';
import { isSuggestion, type Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Message } from '../storage/messages/types.js';
import type { Session } from '../storage/sessions/sessions.js';
import { newId } from '../util/ids.js';
import { type Claim, claimOf } from './compare/claim.js';
import { ForgottenStatements } from './forgotten.js';
import { ReceiptWriter } from './receipt.js';
import { ValidationBatch } from './validate/batch.js';

/** What the rounds of one pass over a session share. */
export class ExtractionRun {
  /** A model's usage is recorded under this id. */
  readonly job = newId('x');
  readonly receipt: ReceiptWriter;
  private readonly claims = new Map<string, Claim>();

  constructor(
    readonly store: MemoryStore,
    engine: string,
  ) {
    this.receipt = new ReceiptWriter(engine, store.draft().now);
  }

  /** The notes and suggestions that the session can see now. */
  notesFor(session: Session): Note[] {
    const { catalog } = this.store;
    const scopes = visibleScopes(session);
    return [...catalog.notes(scopes), ...catalog.pendingNotes(scopes).filter(isSuggestion)];
  }

  /** What is forgotten now. Each round asks again, but a text is parsed only once in a run. */
  forgottenFor(session: Session): ForgottenStatements {
    return new ForgottenStatements(this.store, session, (text) => {
      const claim = this.claims.get(text) ?? claimOf(text);
      this.claims.set(text, claim);
      return claim;
    });
  }

  /** For proposals that may cite these messages. */
  validationOf(session: Session, messages: Message[]): ValidationBatch {
    return new ValidationBatch(() => ({
      db: this.store.db,
      sources: new Map(messages.map((message) => [message.pk, { session, message }])),
      speaker: session,
      notes: this.notesFor(session),
      forgotten: this.forgottenFor(session),
    }));
  }
}
