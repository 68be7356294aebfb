import type { Embed } from '../learn/embed.js';
import type { NoteChange } from '../learn/note-changes.js';
import { proposalOf } from '../learn/proposal.js';
import { type Excerpt, excerptsOf } from '../learn/suggest/excerpts.js';
import { ExcerptRanker } from '../learn/suggest/rank.js';
import { LASTING_WEIGHTS } from '../learn/suggest/weights.js';
import type { Source } from '../learn/validate/citations.js';
import { quotesOverlap } from '../learn/validate/quotes.js';
import { type Scope, sameScope, scopeFolder, scopeOf, USER_SCOPE } from '../notes/layout.js';
import { isReplaceable, isSuggestion, type Note } from '../notes/note.js';
import { refusedSuggestions } from '../storage/journal/learning.js';
import { groupBy } from '../util/collections.js';
import { draftStatements, validationIn } from './proposals.js';
import type { Counts } from './records.js';
import type { Workspace } from './workspace.js';

type SourcedExcerpt = Excerpt & Source;
type SuggestionCounts = Record<'suggested' | 'withdrawn', number>;

/** As many as a person goes through in one sitting. */
export const MAX_WAITING_SUGGESTIONS = 30;
const MAX_EXCERPTS = 4000;
/** A waiting suggestion gives way only to a clearly better one, so that the list does not change each night. */
const MARGIN_TO_DISPLACE = 0.3;

async function excerptsIn(work: Workspace, typed: Source[]): Promise<SourcedExcerpt[]> {
  const excerpts: SourcedExcerpt[] = [];
  for (const source of typed.toReversed()) {
    if (excerpts.length >= MAX_EXCERPTS) break;
    await work.pace();
    excerpts.push(...excerptsOf(source.message.text).map((excerpt) => ({ ...excerpt, ...source })));
  }
  return excerpts;
}

/** Returns the function that finds the excerpts which a note quotes. */
function quotedIn(excerpts: SourcedExcerpt[]): (note: Note) => SourcedExcerpt[] {
  const byMessage = groupBy(excerpts, ({ session, message }) => `${session.id}\n${message.id}`);
  return ({ evidence }) =>
    evidence.flatMap(({ session, message, quote }) =>
      (byMessage.get(`${session}\n${message}`) ?? []).filter(({ text }) => quotesOverlap(text, quote)),
    );
}

/** Drafts the excerpt as a suggestion of its own, unless it is refused or would change a note that is there. */
function draftSuggestion(work: Workspace, speaker: Scope, excerpt: SourcedExcerpt): Note | undefined {
  const validation = validationIn(work, speaker, new Map([[excerpt.message.pk, excerpt]]));
  const evidence = [{ message: excerpt.message.pk, quote: excerpt.text }];
  validation.check([proposalOf({ body: excerpt.text, basis: 'possible', evidence })]);
  const isOnlyNew = (changes: NoteChange[]): boolean =>
    changes.every((change) => change.kind === 'put' && work.draft.content(change.note.path) === null);
  const [change] = draftStatements(work, speaker, validation.statements, isOnlyNew).changes;
  return change?.note;
}

async function suggestIn(
  work: Workspace,
  speaker: Scope,
  typed: Source[],
  embed: Embed,
  counts: SuggestionCounts,
): Promise<void> {
  const requests = new ExcerptRanker(await excerptsIn(work, typed));
  await requests.score(LASTING_WEIGHTS, embed, () => work.pace());
  const quotedBy = quotedIn(requests.items);
  const notes = work.visibleFrom(speaker).filter(({ author }) => author === 'person');
  const covered = new Set(refusedSuggestions(work.store.db, speaker.project).flatMap((body) => requests.like(body)));
  for (const note of notes) {
    await work.pace();
    for (const excerpt of [...quotedBy(note), ...requests.like(note.body)]) covered.add(excerpt);
  }

  const waiting = notes.filter((note) => isSuggestion(note) && sameScope(note, speaker));
  // Only a suggestion that is still a bare quote may be withdrawn, since it can be found again.
  const weakestFirst = waiting
    .filter((note) => isReplaceable(note) && !note.mayReplace && !work.undone.has(note.id))
    .flatMap((note) => {
      const [excerpt] = quotedBy(note).filter(({ text }) => text === note.body);
      return excerpt ? { note, score: requests.scores.get(excerpt) ?? 0 } : [];
    })
    .sort((a, b) => a.score - b.score);
  const withdraw = (note: Note, unit: string): void => {
    work.draft.write(note.path, null, unit, { memory: note.id, op: 'expire' });
    counts.withdrawn++;
  };

  let room = MAX_WAITING_SUGGESTIONS - waiting.length;
  // Extraction adds suggestions between dreams, so there may be too many already.
  for (const { note } of weakestFirst.splice(0, Math.max(0, -room))) withdraw(note, note.id);
  for (const excerpt of requests.worthOffering(covered)) {
    await work.pace();
    const weakest = room > 0 ? undefined : weakestFirst[0];
    const beatsWeakest = weakest && (requests.scores.get(excerpt) ?? 0) >= weakest.score + MARGIN_TO_DISPLACE;
    if (room <= 0 && !beatsWeakest) break;
    const note = draftSuggestion(work, speaker, excerpt);
    if (!note) continue;
    counts.suggested++;
    if (weakest) {
      withdraw(weakest.note, note.id);
      weakestFirst.shift();
    } else {
      room--;
    }
  }
}

/** Suggests the typed excerpts that are most likely to be lasting rules and are in no note yet. `typed` is oldest first. */
export async function suggest(work: Workspace, typed: Source[], embed: Embed): Promise<Counts> {
  const counts = { suggested: 0, withdrawn: 0 };
  for (const inScope of groupBy(typed, ({ session }) => scopeFolder(session)).values())
    await suggestIn(work, scopeOf(inScope[0]?.session ?? USER_SCOPE), inScope, embed, counts);
  return counts;
}
