import { claimOfNote } from '../../learn/compare/claim-index.js';
import { contradiction } from '../../learn/compare/contradiction.js';
import { termsIn } from '../../learn/validate/wording.js';
import { sameScope } from '../../notes/layout.js';
import { areDistinct, isProtected, isReplaceable, type Note, searchTextOf, timesSaid } from '../../notes/note.js';
import { countShared } from '../../text/words.js';
import { merge } from '../merge.js';
import type { ScopeContext } from './scope-context.js';

// Steps that rest on a model's judgment alone. Each returns why it was refused, or nothing.

const NOT_EDITABLE = 'it names no note of this scope that a dream may change';
/** A note may be merged only into one that has this share of its words. */
const MIN_OVERLAP = 1 / 4;

export const editableNote = ({ work, scope }: ScopeContext, id: string): Note | undefined =>
  work
    .visibleFrom(scope)
    .find((note) => note.id === id && sameScope(note, scope) && !note.file && !work.undone.has(id));

export function mergeNotes(context: ScopeContext, id: string, intoId: string): string | undefined {
  const note = editableNote(context, id);
  const into = editableNote(context, intoId);
  if (!note || !into || note === into || !isReplaceable(note)) return NOT_EDITABLE;
  if (note.author !== into.author || note.shared !== into.shared || (into.pending && !note.pending))
    return 'the two are not of one kind';
  if (areDistinct(note, into)) return 'the two were found to hold side by side';
  const terms = termsIn(note.body);
  const isOnItsSubject = countShared(terms, termsIn(searchTextOf(into))) >= Math.max(2, terms.size * MIN_OVERLAP);
  if (!isOnItsSubject || contradiction(claimOfNote(into), claimOfNote(note), null) === 'plain')
    return 'their words do not show that they say the same';
  const survivor = merge(context.work, note, into);
  // Merged suggestions from two sessions count as repeated, and so need no review.
  if (survivor.pending && timesSaid(survivor) > timesSaid(into))
    context.work.draft.put({ ...survivor, pending: undefined, basis: 'repeated' });
  return undefined;
}

/** What the person gave as a rule, said twice or accepted is not trivia. */
const isTrivia = (note: Note): boolean =>
  isReplaceable(note) &&
  (Boolean(note.pending) ||
    note.author === 'agent' ||
    (note.type === 'project' && timesSaid(note) === 1 && note.basis !== 'accepted' && note.basis !== 'stated'));

export function retireNote(context: ScopeContext, id: string): string | undefined {
  const { draft, dream } = context.work;
  const note = editableNote(context, id);
  if (!note || isProtected(note) || note.author === 'team') return NOT_EDITABLE;
  if (isTrivia(note)) draft.expire(note, note.id);
  // The guard holds back any dream from which a note vanishes in this way.
  else if (dream.instructions) draft.forget(note);
  else return 'only the person removes a rule';
  return undefined;
}
