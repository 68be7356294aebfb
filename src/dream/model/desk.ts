import type { Env } from '../../base/home.js';
import type { Cited, Sources } from '../../extract/citations.js';
import { type Scope, sameScope, visibleScopes } from '../../memory/layout.js';
import { isProtected, type Note } from '../../memory/note.js';
import type { Message } from '../../transcripts/message.js';
import type { Session } from '../../transcripts/store.js';
import type { Workspace } from '../orient.js';
import { Checkout } from './checkout.js';
import { Refusal } from './refusal.js';

/** All that a model can reach while it dreams over one scope. */
export class Desk implements Sources {
  readonly checkout: Checkout;
  readonly untrusted: string[] = [];
  /** How many notes it has merged, reworded, replaced or forgotten. */
  overwritten = 0;

  constructor(
    readonly work: Workspace,
    readonly scope: Scope,
    env: Env,
  ) {
    const folders = scope.project === null ? [] : work.projects.get(scope.project).folders;
    this.checkout = new Checkout(folders, env, work.signal);
  }

  notes(): Note[] {
    const visible = visibleScopes(this.scope);
    return this.work.allNotes().filter((note) => visible.some((scope) => sameScope(scope, note)));
  }

  ownNote(id: string): Note {
    const note = this.work.notes().find((item) => item.id === id && sameScope(item, this.scope));
    if (!note) throw new Refusal('That is not a note of this scope that a dream may change.');
    return note;
  }

  removableNote(id: string): Note {
    const note = this.ownNote(id);
    if (isProtected(note) || note.author === 'team') throw new Refusal('Only a person removes that note.');
    return note;
  }

  /** A session that is stored for search only is read only if the dream names it. */
  mayRead(session: Session): boolean {
    return sameScope(session, this.scope) && (this.work.dream.sessions?.includes(session.id) ?? session.learn === 1);
  }

  find(pk: number): Omit<Cited, 'quote'> | undefined {
    const { db } = this.work.store;
    const session = db.get<Session>(
      'SELECT s.* FROM sessions s JOIN messages m ON m.session = s.pk WHERE m.pk = ?',
      pk,
    );
    const message = db.get<Message>('SELECT * FROM messages WHERE pk = ?', pk);
    return session && message && this.mayRead(session) ? { session, message } : undefined;
  }
}
