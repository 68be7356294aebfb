import { proposedEdits } from '../dream/records.js';
import { readVersion } from '../notes/note-versions.js';
import { eraseProposal, eraseProposalsContaining, idsOfDreamsWithProposal } from '../storage/dreams.js';
import type { Erasure, SessionErasure } from './erasure.js';
import { quotesSession } from './history.js';
import { holdsParagraph } from './pages.js';

// A dream that waits for review holds whole texts of notes and pages. One that holds erased text is discarded.

/** Those that name one of the notes, or that hold an erased paragraph. */
export function discardProposalsHolding({ db, noteIds, isErasedParagraph }: Erasure): void {
  for (const id of noteIds) eraseProposalsContaining(db, id);
  for (const dream of idsOfDreamsWithProposal(db))
    if (proposedEdits(db, dream).some((edit) => holdsParagraph(edit, isErasedParagraph))) eraseProposal(db, dream);
}

/** A proposal may quote the session in a note that does not exist yet. */
export function discardProposalsQuoting({ db, session }: SessionErasure): void {
  for (const dream of idsOfDreamsWithProposal(db)) {
    const quoting = proposedEdits(db, dream).find(
      ({ memory, after }) => memory && after && quotesSession(readVersion(after), session.id),
    );
    if (quoting?.memory) eraseProposalsContaining(db, quoting.memory);
  }
}
