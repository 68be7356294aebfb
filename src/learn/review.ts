import { wasIgnored } from '../context/repeats.js';
import type { Scope } from '../notes/layout.js';
import { isReplaceable, isSuggestion, joinIds, type Note, timesSaid } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { findMessage } from '../storage/messages/messages.js';
import { ACCEPTED, type Choice, type Settled, settleSynced } from '../sync/review.js';
import { isDirective } from '../text/words.js';
import { compare, memoize } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { timeSlicer } from '../util/pace.js';
import { verdictByWords } from './compare/word-judge.js';
import { findRemarks } from './extractors/rules/corrections.js';
import { findStatements, readPartOf } from './extractors/rules/statements.js';
import { SESSIONS_FOR_A_HABIT } from './proposal.js';

/** In the order in which they are offered: first the kinds that give an agent two conflicting notes. */
export const REVIEW_KINDS = ['conflict', 'pair', 'repeated', 'team', 'suggestion', 'unconfirmed'] as const;

export interface ReviewItem {
  kind: (typeof REVIEW_KINDS)[number];
  note: Note;
  /** The note that it conflicts with, or may replace. */
  other: Note | undefined;
}

/** The first of the older notes that this one may replace, of those that are still served. */
const mayBeReplacedBy = ({ catalog }: MemoryStore, note: Note): Note | undefined =>
  note.mayReplace?.map((id) => catalog.note(id)).find((other) => other && !other.pending);

/** Whether an earlier version's rules cut it from a message, and today's would not make a rule of it. */
function isUnconfirmed({ db }: MemoryStore, note: Note): boolean {
  const { body, basis, author, learned, evidence } = note;
  if (basis || !learned || author !== 'person' || !isReplaceable(note) || note.shared) return false;
  const isVerbatim =
    evidence.some(({ quote }) => quote === body) || (/\d{4}-\d\d/.test(body) && note.cues.length === 0);
  return (
    isVerbatim &&
    !evidence.some(({ session, message, quote }) => {
      const text = readPartOf(findMessage(db, session, message)?.text || quote);
      const plain = findStatements(text).flatMap((finding) =>
        finding.kind === 'keep' && finding.isPlain ? finding : [],
      );
      const habits =
        timesSaid(note) >= SESSIONS_FOR_A_HABIT ? findRemarks(text).filter((remark) => remark.isCorrection) : [];
      return [...plain, ...habits].some((newer) => verdictByWords({ newer, older: { body: quote } }) === 'same');
    })
  );
}

/** The page asks every few seconds, and the check reads the note's messages. */
const unconfirmedIn = memoize((store: MemoryStore) => memoize((note: Note) => isUnconfirmed(store, note)));

function itemFor(store: MemoryStore, note: Note): ReviewItem | undefined {
  if (isSuggestion(note)) return { kind: 'suggestion', note, other: mayBeReplacedBy(store, note) };
  if (note.pending)
    return {
      kind: note.conflictsWith ? 'conflict' : 'team',
      note,
      other: store.catalog.note(note.conflictsWith ?? ''),
    };
  const other = mayBeReplacedBy(store, note);
  if (other) return { kind: 'pair', note, other };
  if (wasIgnored(store.db, note)) return { kind: 'repeated', note, other };
  return unconfirmedIn(store)(note) ? { kind: 'unconfirmed', note, other } : undefined;
}

/** How likely it is to be a rule: it was said more than once, would change one, or is worded as one. */
const priorityOf = ({ note, other }: ReviewItem): number =>
  timesSaid(note) * 4 + Number(other !== undefined) * 2 + Number(isDirective(note.body));

/** All that waits for the person, best first. */
export async function reviewItems(store: MemoryStore, scopes: Scope[] | undefined): Promise<ReviewItem[]> {
  const items: ReviewItem[] = [];
  const pace = timeSlicer();
  for (const note of [...store.catalog.pendingNotes(scopes), ...store.catalog.notes(scopes)]) {
    const item = itemFor(store, note);
    if (item) items.push(item);
    if (note.learned) await pace();
  }
  return items.sort(
    (a, b) =>
      REVIEW_KINDS.indexOf(a.kind) - REVIEW_KINDS.indexOf(b.kind) ||
      priorityOf(b) - priorityOf(a) ||
      compare(b.note.saidAt, a.note.saidAt) ||
      compare(a.note.id, b.note.id),
  );
}

/** Applies the person's choice to an item in review. `otherRevision` is that of the other note as the person saw it. */
export function resolveReviewItem(store: MemoryStore, note: Note, keep: Choice, otherRevision?: number): Settled {
  const item = itemFor(store, note);
  if (!item)
    throw new DreamdError(
      'conflict',
      `Memory ${note.id} does not wait for review.`,
      '"dreamd review" lists what does.',
    );
  const { kind, other } = item;
  if (otherRevision !== undefined && other?.revision !== otherRevision)
    throw new DreamdError(
      'revision_mismatch',
      `The note beside memory ${note.id} has changed.`,
      'Read both again, then retry.',
    );
  if (kind === 'conflict' || kind === 'team') return settleSynced(store, note, keep);

  const draft = store.draft();
  if (keep === 'other') draft.forget(note);
  else if (kind === 'repeated') draft.put({ ...note, reviewedAt: draft.now });
  else {
    const doubted = note.mayReplace?.filter((id) => id !== other?.id && store.catalog.note(id));
    const kept = draft.put({
      ...note,
      ...ACCEPTED,
      basis: kind === 'pair' ? note.basis : 'accepted',
      mayReplace: doubted?.length ? doubted : undefined,
      distinctFrom: joinIds(note.distinctFrom, other && keep === 'both' ? [other.id] : []),
    });
    if (other && keep === 'this') draft.replace(other, kept, kept.id);
  }
  const kept: string[] = [];
  if (other && keep !== 'this') kept.push(other.id);
  if (keep !== 'other') kept.push(note.id);
  return { kept, change: store.commit(draft.edits(), { cause: 'api' })?.id ?? null };
}
