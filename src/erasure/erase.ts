import { eraseSummariesQuoting } from '../compaction/state.js';
import { dreamsWhere, proposalOf } from '../dream/records.js';
import { eraseFromReceipts } from '../learn/receipt.js';
import { summariesLinkedIn } from '../notes/composed-line.js';
import { draftMarks, type ErasedMessage } from '../notes/erased-messages.js';
import { echoOf, wordingsOf } from '../notes/forgotten.js';
import { indexPath, placeOf, summaryPath } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import { parseNote } from '../notes/note-file.js';
import { stateOf } from '../notes/scan.js';
import type { MemoryStore } from '../notes/store.js';
import { readSummary, removeSummary, TASK_LABEL, writeSummary } from '../notes/summary-file.js';
import { openingOfId, readVersion } from '../notes/version.js';
import { pruneMemoryVectors } from '../search/vector/memory-texts.js';
import type { Database } from '../storage/database.js';
import { countErasure } from '../storage/erasures.js';
import { ADDED_BYTES, ADDED_NOTES, historyOf } from '../storage/journal/edits.js';
import { deleteSession, findSession, type Session } from '../storage/sessions.js';
import { markFinished, markUnfinished, unfinishedErasures } from '../storage/unfinished-erasures.js';
import { repeatsAny } from '../text/words.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { dropParagraphs, type ParagraphTest, purgeParagraphs } from './pages.js';
import { noteWithout } from './remaining-note.js';

const discardProposals = (db: Database, naming: string): unknown =>
  db.run("UPDATE dreams SET proposal = NULL, outcome = 'discarded' WHERE instr(proposal, ?)", naming);

/** Erases every earlier text of these notes from the journal, with the wiki revisions and proposals that held it. */
function purgeHistory(db: Database, ids: string[]): void {
  countErasure(db);
  for (const id of ids) {
    for (const { after } of historyOf(db, id)) if (after) eraseSummariesQuoting(db, readVersion(after).body);
    db.run(
      `UPDATE edits SET addedNotes = ${ADDED_NOTES}, addedBytes = ${ADDED_BYTES}, before = NULL, after = NULL, purged = 1
       WHERE memory = :id OR (path LIKE '%/wiki/%' AND (instr(before, :link) OR instr(after, :link)))`,
      { id, link: `/${id}.md` },
    );
    db.run('DELETE FROM retired WHERE memory = ?', id);
    db.run('DELETE FROM recalls WHERE memory = ?', id);
    discardProposals(db, id);
  }
}

/** The notes that dreams merged into this one, which hold the same fact in the journal. */
function mergedInto(db: Database, id: string, found = new Set<string>([id])): Set<string> {
  const rows = db.all<{ memory: string }>(
    "SELECT lost.memory FROM edits kept JOIN edits lost USING (change, unit) WHERE kept.memory = ? AND lost.op = 'merge' AND NOT lost.reverted",
    id,
  );
  for (const { memory } of rows) if (!found.has(memory)) mergedInto(db, memory, found.add(memory));
  return found;
}

/** The last text that the journal has of a note that is gone. */
export function lastVersionOf(store: MemoryStore, id: string): Note | undefined {
  const edit = historyOf(store.db, id).findLast(({ before }) => before !== null);
  if (!edit?.before || store.catalog.pathOf(id)) return undefined;
  return parseNote(
    edit.before,
    { id, path: edit.path, project: edit.project, subagent: null, revision: 0 },
    store.draft().now,
  );
}

/** MEMORY.md repeats the words of notes, and a commit goes through even if that file cannot be written. */
function assertIndexesAreCurrent(store: MemoryStore, ids: string[]): void {
  const paths = ids.flatMap((id) => historyOf(store.db, id).map(({ path }) => path));
  const indexes = unique(paths.flatMap((path) => placeOf(path) ?? []).map(indexPath));
  const [failure] = store.rebuildIndexes(indexes.filter((path) => stateOf(store.root, path)));
  if (failure)
    throw new DreamdError('storage_failed', `The text is not erased yet. ${failure}`, 'Mend that, then ask again.');
}

export interface Purged {
  /** The change that forgot the note, unless an earlier one had. */
  change: string | null;
  /** The sessions whose transcripts still hold its quotes. */
  quotedIn: string[];
}

/** Forgets a note, if it is still there, and erases its text for good. */
export function purgeNote(store: MemoryStore, note: Note): Purged {
  const { db } = store;
  const draft = store.draft();
  if (store.catalog.pathOf(note.id)) draft.forget(note);
  const ids = [...mergedInto(db, note.id)];
  const versions = ids.flatMap((id) => historyOf(db, id).flatMap(({ after }) => (after ? readVersion(after) : [])));
  const wordings = unique([note, ...versions].flatMap(wordingsOf)).filter(Boolean);
  // An excerpt is short, and goes at a faint echo. A task record or a paragraph shares a few words with anything.
  const [echoesIt, repeatsIt] = [echoOf(wordings), repeatsAny(wordings)];
  dropParagraphs(store, draft, repeatsIt);
  const change = store.commit(draft.edits(), { cause: 'api', alongside: () => markUnfinished(db, 'note', note.id) });
  for (const session of db.all<Session>('SELECT * FROM sessions WHERE :project IS NULL OR project = :project', {
    project: note.project,
  })) {
    const lines = readSummary(store, session);
    const kept = lines.filter(({ label, text }) => !(label === TASK_LABEL ? repeatsIt : echoesIt)(text));
    if (kept.length < lines.length) writeSummary(store, session, kept);
  }
  assertIndexesAreCurrent(store, ids);
  db.transaction(() => {
    purgeHistory(db, ids);
    purgeParagraphs(db, repeatsIt);
    eraseFromReceipts(db, repeatsIt);
    pruneMemoryVectors(store);
    markFinished(db, 'note', note.id);
  });
  // Not only those that it cites: a session may hold the words without having taught them.
  const quotedIn = db
    .all<{ id: string }>(
      `SELECT id FROM sessions s WHERE EXISTS (
         SELECT 1 FROM messages m, json_each(?) wording WHERE m.session = s.pk AND instr(m.text, wording.value)) ORDER BY pk`,
      JSON.stringify(wordings),
    )
    .map(({ id }) => id);
  return { change: change?.id ?? null, quotedIn };
}

/** Erases a session, its quotes, and the notes that had no other support. Returns those notes' ids. */
export function eraseSession(store: MemoryStore, session: Session): string[] {
  const { db } = store;
  const draft = store.draft();
  const forgotten: string[] = [];
  for (const { note } of store.catalog.files.values()) {
    if (!note?.evidence.some((item) => item.session === session.id)) continue;
    if (!store.catalog.note(note.id)) {
      throw new DreamdError(
        'conflict',
        `memory/${note.path} quotes this session, but is broken, so the quote cannot be erased.`,
        'Mend the file or delete it, then try again.',
      );
    }
    const left = noteWithout(db, note, session.id);
    if (left) draft.put(left);
    else {
      draft.forget(note);
      forgotten.push(note.id);
    }
  }
  const summary = summaryPath(session.project, session.id);
  const citesIt: ParagraphTest = (line, page) => summariesLinkedIn(line, page).includes(summary);
  dropParagraphs(store, draft, citesIt);
  const sql = 'SELECT id, timestamp, digest, outline FROM messages WHERE session = ?';
  draftMarks(draft, session, db.iterate<ErasedMessage>(sql, session.pk));

  const quoting = db
    .all<{ memory: string; content: string }>(
      "SELECT memory, coalesce(after, before) AS content FROM edits WHERE memory IS NOT NULL AND instr(coalesce(after, before), 'evidence:')",
    )
    .filter(({ content }) => content.includes(openingOfId(session.id)))
    .filter(({ content }) => quotes(content, session));
  removeSummary(store, session);
  store.commit(draft.edits(), { cause: 'erase', alongside: () => markUnfinished(db, 'session', session.id) });
  const ids = unique(quoting.map((edit) => edit.memory));
  assertIndexesAreCurrent(store, ids);
  // The journal goes last, since after a crash it is what the files are put right from.
  db.transaction(() => {
    purgeHistory(db, ids);
    purgeParagraphs(db, citesIt);
    // A proposal may quote the session in a note that does not exist yet.
    for (const { id } of dreamsWhere(db, 'proposal IS NOT NULL')) {
      const edit = proposalOf(db, id).find(({ memory, after }) => memory && after && quotes(after, session));
      if (edit?.memory) discardProposals(db, edit.memory);
    }
    deleteSession(db, session);
    pruneMemoryVectors(store);
    markFinished(db, 'session', session.id);
  });
  return forgotten;
}

/** At a start, before any request: finishes the erasures that a crash or a fault cut off. */
export function finishErasures(store: MemoryStore): void {
  for (const { kind, id } of unfinishedErasures(store.db)) {
    const session = kind === 'session' && findSession(store.db, id);
    const note = kind === 'note' && lastVersionOf(store, id);
    if (session) eraseSession(store, session);
    else if (note) purgeNote(store, note);
    // A note that a person has brought back since is to stay.
    else markFinished(store.db, kind, id);
  }
}

const quotes = (content: string, session: Session): boolean =>
  readVersion(content).evidence.some((item) => item.session === session.id);
