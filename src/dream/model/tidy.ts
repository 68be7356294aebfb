import { claimOfNote } from '../../learn/compare/claim-index.js';
import { contradiction } from '../../learn/compare/relation.js';
import { termsIn } from '../../learn/validate/wording.js';
import { sameScope } from '../../notes/layout.js';
import { areDistinct, isProtected, isReplaceable, type Note, searchTextOf, timesSaid } from '../../notes/note.js';
import { countShared } from '../../text/words.js';
import { merge } from '../consolidate.js';
import type { ScopeWork } from './scope-work.js';

// Steps that rest on a model's judgment alone. Each returns why it was refused, or nothing.

const NOT_ITS_OWN = 'it names no note of this scope that a dream may change';
/** A note may go only into one that has this share of its words. */
const LEAST_OVERLAP = 1 / 4;

export const ownNote = ({ work, scope }: ScopeWork, id: string): Note | undefined =>
  work
    .visibleFrom(scope)
    .find((note) => note.id === id && sameScope(note, scope) && !note.file && !work.undone.has(id));

export function mergeNotes(scoped: ScopeWork, id: string, intoId: string): string | undefined {
  const [note, into] = [ownNote(scoped, id), ownNote(scoped, intoId)];
  if (!note || !into || note === into || !isReplaceable(note)) return NOT_ITS_OWN;
  if (note.author !== into.author || note.shared !== into.shared || (into.pending && !note.pending))
    return 'the two are not of one kind';
  if (areDistinct(note, into)) return 'the two were found to hold side by side';
  const terms = termsIn(note.body);
  const isOnItsSubject = countShared(terms, termsIn(searchTextOf(into))) >= Math.max(2, terms.size * LEAST_OVERLAP);
  if (!isOnItsSubject || contradiction(claimOfNote(into), claimOfNote(note), null) === 'plain')
    return 'their words do not show that they say the same';
  const survivor = merge(scoped.work, note, into);
  // Two suggestions from two sessions are one that was said again.
  if (survivor.pending && timesSaid(survivor) > timesSaid(into))
    scoped.work.draft.put({ ...survivor, pending: undefined, basis: 'repeated' });
  return undefined;
}

/** What the person gave as a rule, said twice or accepted is not trivia. */
const isTrivia = (note: Note): boolean =>
  isReplaceable(note) &&
  (Boolean(note.pending) ||
    note.author === 'agent' ||
    (note.type === 'project' && timesSaid(note) === 1 && note.basis !== 'accepted' && note.basis !== 'stated'));

export function retireNote(scoped: ScopeWork, id: string): string | undefined {
  const { draft, dream } = scoped.work;
  const note = ownNote(scoped, id);
  if (!note || isProtected(note) || note.author === 'team') return NOT_ITS_OWN;
  if (isTrivia(note)) draft.expire(note, note.id);
  // The guard holds back any dream from which a note vanishes in this way.
  else if (dream.instructions) draft.forget(note);
  else return 'only the person removes a rule';
  return undefined;
}
