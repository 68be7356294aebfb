import { eraseSummariesQuoting } from '../compaction/state.js';
import { eraseFromReceipts } from '../learn/receipt.js';
import { draftSessionTombstone } from '../notes/erased-messages.js';
import { removeSummary } from '../notes/summary-file.js';
import { pruneMemoryVectors } from '../search/vector/memory-texts.js';
import { purgeEditsOfNote } from '../storage/journal/purge.js';
import { deleteRetired } from '../storage/retired.js';
import { messageIdentities } from '../storage/sessions/erasure.js';
import { deleteSession } from '../storage/sessions/sessions.js';
import { deleteRecallsOf } from '../storage/usage.js';
import { unique } from '../util/collections.js';
import type { Erasure, NoteErasure, SessionErasure } from './erasure.js';
import { dropSummaryLines, rebuildIndexFiles } from './generated-files.js';
import { versionsOf } from './history.js';
import { removeBackups, rewriteDatabase, rewriteOnly, type ScrubTarget } from './leftovers.js';
import { dropParagraphs, purgePageHistory } from './pages.js';
import { discardProposalsHolding, discardProposalsQuoting } from './proposals.js';
import { draftNotesWithout } from './remaining-note.js';

// Every place that holds text from a note or a session, and what each kind of erasure does there. A new table goes
// into this list or into TABLES_WITHOUT_TEXT, and a test fails until it has.
//
// An erasure goes through the stages in this order, and through the stores of a stage from top to bottom:
//
// 1. `changeset`: one changeset, whose transaction also records the erasure as unfinished. A crash before that leaves
//    all as it was. After it, the next start runs stages 1 to 3 again, so each step must bear repeating.
// 2. `files`: the files that are not journaled.
// 3. `rows`: one transaction, which marks the erasure as finished and a scrub as owed. The journal is erased this late
//    because a start after a crash needs it, both to put files right and to know which words to erase.
// 4. `scrub`: the copies that no query can see. It needs no knowledge of the text, and is retried until it succeeds.
//
// Work in progress holds text too. Its owner ends it, at the call of whoever asks for the erasure: posts that are
// arriving in tmp/, a running extraction, recalls that are not flushed, a live compaction with its files in
// tool-results/, and the git objects of a running sync. A running dream sees the count of erasures rise, and fails.

/** The store holds no text of this kind. */
export const NOTHING = (): void => undefined;

/** Its rows are deleted with the session's row, through foreign keys. */
export const BY_CASCADE = (): void => undefined;

interface Store<Stage, OfNote, OfSession> {
  name: string;
  stage: Stage;
  tables: string[];
  note: (target: OfNote) => void;
  session: (target: OfSession) => void;
}

export type ErasedStore = Store<'changeset' | 'files' | 'rows', NoteErasure, SessionErasure>;
type ScrubbedStore = Store<'scrub', ScrubTarget, ScrubTarget>;

const forEachNote =
  (erase: (db: Erasure['db'], id: string) => void) =>
  ({ db, noteIds }: Erasure): void => {
    for (const id of noteIds) erase(db, id);
  };

function eraseCompactionSummaries({ db, noteIds }: Erasure): void {
  for (const body of unique(versionsOf(db, noteIds).map((version) => version.body))) eraseSummariesQuoting(db, body);
}

function purgeJournal(erasure: Erasure): void {
  for (const id of erasure.noteIds) purgeEditsOfNote(erasure.db, id);
  purgePageHistory(erasure);
}

export const DERIVED_STORES: (ErasedStore | ScrubbedStore)[] = [
  {
    name: 'notes',
    stage: 'changeset',
    tables: ['files'],
    note: ({ store, draft, note }) => {
      if (store.catalog.pathOf(note.id)) draft.forget(note);
    },
    session: draftNotesWithout,
  },
  {
    // The commit itself removes the lines that link to a changed note.
    name: 'wiki paragraphs',
    stage: 'changeset',
    tables: ['files'],
    note: dropParagraphs,
    session: dropParagraphs,
  },
  {
    // It holds hashes, and keeps a transcript that is read again from bringing the text back.
    name: "the session's tombstone",
    stage: 'changeset',
    tables: [],
    note: NOTHING,
    session: ({ db, draft, session }) => draftSessionTombstone(draft, session, messageIdentities(db, session)),
  },
  {
    name: 'session summaries and their task records',
    stage: 'files',
    tables: [],
    note: dropSummaryLines,
    session: ({ store, session }) => removeSummary(store, session),
  },
  {
    name: 'MEMORY.md and the topic indexes',
    stage: 'files',
    tables: [],
    note: rebuildIndexFiles,
    session: rebuildIndexFiles,
  },
  {
    // They hold the memory context of any session. This reads the notes' versions, so it comes before the journal.
    name: 'compaction summaries',
    stage: 'rows',
    tables: ['fit_compactions'],
    note: eraseCompactionSummaries,
    session: eraseCompactionSummaries,
  },
  { name: 'the journal', stage: 'rows', tables: ['edits'], note: purgeJournal, session: purgeJournal },
  {
    name: 'retired notes',
    stage: 'rows',
    tables: ['retired'],
    note: forEachNote(deleteRetired),
    session: forEachNote(deleteRetired),
  },
  {
    name: 'recalls',
    stage: 'rows',
    tables: ['recalls'],
    note: forEachNote(deleteRecallsOf),
    session: forEachNote(deleteRecallsOf),
  },
  {
    name: 'dream proposals',
    stage: 'rows',
    tables: ['dreams'],
    note: discardProposalsHolding,
    session: (erasure) => {
      discardProposalsHolding(erasure);
      discardProposalsQuoting(erasure);
    },
  },
  {
    name: 'receipts',
    stage: 'rows',
    tables: ['receipts'],
    note: ({ db, repeatsNote }) => eraseFromReceipts(db, repeatsNote),
    session: BY_CASCADE,
  },
  {
    // A purge leaves transcripts alone, and names the sessions that hold the note's words.
    name: 'the session and its search index',
    stage: 'rows',
    tables: ['sessions', 'search', 'turns', 'speakers'],
    note: NOTHING,
    session: ({ db, session }) => deleteSession(db, session),
  },
  {
    name: 'messages, their vectors, session notes, requests to forget, and errors of extraction',
    stage: 'rows',
    tables: ['messages', 'message_vectors', 'fit_notes', 'forget_requests', 'jobs'],
    note: NOTHING,
    session: BY_CASCADE,
  },
  {
    // It deletes the vectors of texts that are gone, so it comes after all that removes a text.
    name: 'vectors of notes, pages and task records',
    stage: 'rows',
    tables: ['memory_vectors'],
    note: ({ store }) => pruneMemoryVectors(store),
    session: ({ store }) => pruneMemoryVectors(store),
  },
  { name: 'the copy made before a migration', stage: 'scrub', tables: [], note: removeBackups, session: removeBackups },
  {
    name: "unused space in the database's file, and deleted entries of the search index",
    stage: 'scrub',
    tables: [],
    note: (target) => rewriteOnly(target, tablesWithNoteText()),
    session: rewriteDatabase,
  },
];

export const tablesWithNoteText = (): string[] =>
  unique(DERIVED_STORES.filter(({ note }) => note !== NOTHING).flatMap(({ tables }) => tables));

/** They hold ids, paths, hashes, times and counts. */
export const TABLES_WITHOUT_TEXT = [
  'changes',
  'discarded_steps',
  'expired_sessions',
  'fit_states',
  'kept_out',
  'known_secrets',
  'model_calls',
  'project_merges',
  'prompt_parents',
  'recall_days',
  'repeats',
  'scope_activity',
  'served',
  'sources',
  'state',
  'sync_items',
  'sync_seen',
  'sync_teams',
  'unfinished_erasures',
  'vector_jobs',
];
