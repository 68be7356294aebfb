import type { Usage } from '../context/usage.js';
import { isQuoteInMessage } from '../learn/validate/quotes.js';
import type { Edit } from '../notes/draft.js';
import { scopeFolder } from '../notes/layout.js';
import { type Evidence, isProtected, type Note } from '../notes/note.js';
import { profileOf } from '../search/lexical/memory-search.js';
import type { Database } from '../storage/database.js';
import { groupBy } from '../util/collections.js';
import type { Workspace } from './workspace.js';

/** A dream may remove at most this share of a scope's notes, merges aside, if the scope has at least `minNotes`. */
const RETIREMENT = { minNotes: 20, maxShare: 1 / 4 };

type QueryLog = Pick<Usage, 'queriesThatFound'>;

/** The notes before and after a dream, by id. */
interface Diff {
  before: Map<string, Note>;
  after: Map<string, Note>;
  removed: Note[];
  /** The edit that deletes each note's file. */
  removals: Map<string | null, Edit>;
}

const evidenceKey = ({ session, message, quote }: Evidence): string => JSON.stringify([session, message, quote]);

/** Every new learned note needs a quote, and every new quote must be in its transcript. */
function checkQuotes(db: Database, { before, after, removed }: Diff): string[] {
  const changed = [...after.values()].filter((note) => before.get(note.id) !== note);
  const earlierVersions = [...removed, ...changed.flatMap((note) => before.get(note.id) ?? [])];
  const knownEvidence = new Set(earlierVersions.flatMap((note) => note.evidence.map(evidenceKey)));
  const lacksQuote = (note: Note): boolean => note.learned && note.evidence.length === 0 && !before.has(note.id);
  const hasFalseQuote = (note: Note): boolean =>
    note.evidence.some((item) => !knownEvidence.has(evidenceKey(item)) && !isQuoteInMessage(db, item));
  return changed
    .filter((note) => lacksQuote(note) || hasFalseQuote(note))
    .map(({ id }) => `A quote of memory ${id} is not in its transcript.`);
}

/** Follows a note's successors, which may themselves have been merged, replaced or expired, to the last removal. */
function lastRemovalOf(note: Note, { after, removals }: Diff): Edit | undefined {
  let removal = removals.get(note.id);
  for (let hops = 0; removal?.successor && !after.has(removal.successor) && hops < removals.size; hops++)
    removal = removals.get(removal.successor);
  return removal;
}

const matchesQuery = (note: Note, terms: string): boolean =>
  terms.split(' ').some((term) => profileOf(note).repeats.has(term));

/** A removed note must have expired or have a successor, and past searches must still find a merged one. */
function checkRemoval(note: Note, diff: Diff, queries: QueryLog): string[] {
  if (isProtected(note)) return [`Memory ${note.id} is pinned or hand-written, and would be lost.`];
  const removal = lastRemovalOf(note, diff);
  const successor = diff.after.get(removal?.successor ?? '');
  if (!successor)
    return removal?.op === 'expire'
      ? []
      : [`Memory ${note.id} would vanish without being merged, replaced or expired.`];
  const isMerged = removal?.op === 'merge' && diff.removals.get(note.id)?.op === 'merge';
  const missesSuccessor = (terms: string): boolean => matchesQuery(note, terms) && !matchesQuery(successor, terms);
  return isMerged && queries.queriesThatFound(note.id).some(missesSuccessor)
    ? [`A search that found memory ${note.id} would not find its successor ${successor.id}.`]
    : [];
}

function checkRetirementShare(snapshot: Note[], { after, removals }: Diff): string[] {
  const served = snapshot.filter((note) => !note.pending);
  return [...groupBy(served, scopeFolder)].flatMap(([folder, notes]) => {
    const retired = notes.filter((note) => !after.has(note.id) && removals.get(note.id)?.op !== 'merge').length;
    const isTooMany = notes.length >= RETIREMENT.minNotes && retired > notes.length * RETIREMENT.maxShare;
    return isTooMany ? `It would retire ${retired} of the ${notes.length} notes in memory/${folder}.` : [];
  });
}

/** Checks a dream's result against its snapshot. Returns the reasons why a person should look before it applies. */
export function guard(
  { draft, snapshot, store }: Pick<Workspace, 'draft' | 'snapshot' | 'store'>,
  queries: QueryLog,
): string[] {
  const after = new Map(draft.applyTo(snapshot).map((note) => [note.id, note]));
  const deletions = draft.edits().filter((edit) => edit.after === null);
  const diff: Diff = {
    before: new Map(snapshot.map((note) => [note.id, note])),
    after,
    removed: snapshot.filter((note) => !after.has(note.id)),
    removals: new Map(deletions.map((edit) => [edit.memory, edit])),
  };
  return [
    ...checkQuotes(store.db, diff),
    ...diff.removed.flatMap((note) => checkRemoval(note, diff, queries)),
    ...checkRetirementShare(snapshot, diff),
  ];
}
