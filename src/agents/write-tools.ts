import { confirmQuotes } from '../learn/awaited-quotes.js';
import { claimOf } from '../learn/compare/claim.js';
import { claimOfNote } from '../learn/compare/claim-index.js';
import { restates } from '../learn/compare/sameness.js';
import { ForgottenStatements } from '../learn/forgotten.js';
import { type Scope, sameScope, visibleScopes } from '../notes/layout.js';
import { type NoteType, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { DreamdError } from '../util/errors.js';

import { notInScope, visibleNote } from './read-tools.js';

// The MCP tools that write. Their caller is a model that may have been misled, so all that it writes is either checked
// against a transcript or marked as its own.

export interface Remembered {
  text: string;
  id: string | null;
}

/** `body` and `quote` are redacted already. The quote is looked for now, and again as each later message arrives. */
export function remember(
  store: MemoryStore,
  scope: Scope,
  body: string,
  quote: string | undefined,
  type: NoteType | undefined,
): Remembered {
  const draft = store.draft();
  const visible = store.catalog.notes(visibleScopes(scope));
  const claim = claimOf(body);
  const known = visible.find(
    (note) =>
      sameScope(note, scope) &&
      note.author === 'agent' &&
      !note.file &&
      (note.awaits ?? undefined) === quote &&
      note.body === body,
  );
  const observation =
    known ??
    draft.put(newNote(scope, body, draft.now, { author: 'agent', awaits: quote ?? null, ...(type && { type }) }));
  const [confirmed] = confirmQuotes(store, draft, [observation]);

  const twin = quote
    ? undefined
    : visible.find((note) => note.author === 'person' && restates(claim, claimOfNote(note)));
  if (twin) return { id: twin.id, text: `Already known, as ${twin.id}.` };
  const forgotten = new ForgottenStatements(store, scope);
  if (!confirmed && [body, quote ?? body].some((text) => forgotten.covers(text))) {
    return {
      id: null,
      text: 'Not stored: the user had this forgotten or replaced. It is learned again if they say it again.',
    };
  }
  store.commit(draft.edits(), { cause: 'agent' });
  if (confirmed) return { id: confirmed.id, text: `Stored in the user's own words, as ${confirmed.id}.` };
  const outlook = quote ? " It counts as the user's once the quote is found as a whole sentence of theirs." : '';
  return { id: observation.id, text: `Stored as your observation ${observation.id}.${outlook}` };
}

/** Never a purge, so a person can always undo it. */
export function forget(store: MemoryStore, scope: Scope, id: string): string {
  const note = visibleNote(store, scope, id);
  if (!note) throw notInScope(id);
  if (note.pinned || note.subagent !== scope.subagent) {
    throw new DreamdError(
      'forbidden',
      `Memory ${id} is ${note.pinned ? 'pinned' : "not this sub-agent's"}.`,
      `The user can run: dreamd forget ${id}`,
    );
  }
  const draft = store.draft();
  draft.forget(note);
  return `Forgot ${id}. The user can bring it back with: dreamd undo ${store.commit(draft.edits(), { cause: 'agent' })?.id}`;
}
