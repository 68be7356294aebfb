import { type Evidence, isReplaceable, type Note } from '../notes/note.js';
import { revert } from '../notes/revert.js';
import type { MemoryStore } from '../notes/store.js';
import { changeThatCreated } from '../storage/journal/learning.js';
import { markRewoundAsUnlearned, newlyRewoundIds } from '../storage/messages/extraction.js';
import { findMessage } from '../storage/messages/messages.js';
import type { Session } from '../storage/sessions/sessions.js';
import { DreamdError } from '../util/errors.js';

/** Undoing the change that made a note also brings back the one that it replaced. */
function undo(store: MemoryStore, note: Note): void {
  try {
    revert(store, changeThatCreated(store.db, note.id) ?? '', note.id);
  } catch (error) {
    // The note has changed since, so it is only removed.
    if (!(error instanceof DreamdError && (error.code === 'conflict' || error.code === 'not_found'))) throw error;
    const draft = store.draft();
    draft.expire(note, note.id);
    store.commit(draft.edits(), { cause: 'extract', source: note.evidence[0]?.session });
  }
}

/** Removes the notes that were learned from nothing but prompts that the person has since taken back. */
export function unlearnRewound(store: MemoryStore, session: Session): void {
  const { db, catalog } = store;
  const rewound = new Set(newlyRewoundIds(db, session));
  if (rewound.size === 0) return;
  const wasTakenBack = (item: Evidence): boolean => item.session === session.id && rewound.has(item.message);
  const isAgents = (item: Evidence): boolean =>
    item.session === session.id && findMessage(db, item.session, item.message)?.role === 'assistant';
  const restsOnThem = ({ evidence }: Note): boolean =>
    evidence.some(wasTakenBack) && evidence.every((item) => wasTakenBack(item) || isAgents(item));
  const isLearned = (note: Note): boolean =>
    note.learned && note.author === 'person' && note.basis !== 'accepted' && isReplaceable(note);
  for (const note of [...catalog.notes(), ...catalog.pendingNotes()].filter(restsOnThem).filter(isLearned))
    undo(store, note);
  // Once only, so that a note that the person brings back stays.
  markRewoundAsUnlearned(db, session);
}
