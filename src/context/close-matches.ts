import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import { showableTest, type TaskRecord } from '../notes/task-records.js';
import { rarity } from '../search/lexical/bm25.js';
import { noteIndexes, taskRecordIndexes } from '../search/lexical/memory-index.js';
import { byScore, isNote, matchTerms } from '../search/lexical/memory-search.js';
import type { Searchable } from '../search/lexical/term-index.js';
import { memoize } from '../util/collections.js';
import { sum } from '../util/numbers.js';
import { subjectOf } from './goal.js';

// What is put in front of an agent unasked must match far better than a search hit: among a hundred task records, some
// share a few words with any prompt.

export type Recalled = Note | TaskRecord;

/** A match must reach both figures of at least one threshold. */
interface Threshold {
  /** How much must be shared, in words that only one item has. */
  weight: number;
  /** What part of the text's own weight that must be. */
  share: number;
}

// Either most of a short text, or much of a long one. Chosen on one real history, with bench/replay.
const FOR_NOTE: Threshold[] = [
  { weight: 1.3, share: 0.55 },
  { weight: 3, share: 0.3 },
];
const FOR_RECORD: Threshold[] = [
  { weight: 1.8, share: 0.65 },
  { weight: 2.3, share: 0.25 },
];
const FOR_ERROR: Threshold[] = [{ weight: 2.5, share: 0.6 }];
const MAX_ERROR_LINES = 8;
const MAX_LINE_CHARS = 300;
const ERROR_LINE = /error|exception|fatal|panic|fail|cannot|can't|could not|unable|denied|refused|not found|no such/i;

/** The terms that say what the work was about, which the account of its outcome would water down. */
const problemOf = memoize(
  ({ title, body }: TaskRecord) =>
    new Set(subjectOf([title, ...(body.match(/(?<=^(?:Cause|Cues): ).*/gm) ?? [])].join('\n'))),
);

function closeTo(
  text: string,
  indexes: Searchable<Recalled>[],
  thresholdsOf: (item: Recalled) => Threshold[],
): Recalled[] {
  const subject = subjectOf(text);
  const { matched, count, rarityOf } = matchTerms(indexes, subject);
  const weightOf = (term: string): number => Math.min(1, rarityOf(term) / rarity(1, count));
  const total = sum(subject, weightOf);
  return matched
    .map(({ item, strengths }) => {
      const shared = [...strengths.keys()].filter((term) => isNote(item) || problemOf(item).has(term));
      return { item, score: sum(shared, weightOf) };
    })
    .filter(({ item, score }) =>
      thresholdsOf(item).some(({ weight, share }) => score >= weight && score >= share * total),
    )
    .sort(byScore)
    .map(({ item }) => item);
}

const notesOf = ({ catalog }: MemoryReader, scope: Scope): Searchable<Recalled>[] =>
  noteIndexes(catalog.scopeContents(visibleScopes(scope)));

function otherSessionsRecords(store: MemoryReader, scope: Scope, session: string): Searchable<Recalled>[] {
  const isCandidate = (record: TaskRecord): boolean =>
    record.session !== session && (record.subagent === null || record.subagent === scope.subagent);
  return taskRecordIndexes(store, scope.project).map((index) => index.filter(isCandidate));
}

function showable(store: MemoryReader, items: Recalled[]): Recalled[] {
  const isShowable = showableTest(store);
  return items.filter((item) => isNote(item) || isShowable(item));
}

/** The notes, and the task records of other sessions, that are about what a prompt is about. Best first. */
export function closeToPrompt(store: MemoryReader, scope: Scope, session: string, prompt: string): Recalled[] {
  const thresholdsOf = (item: Recalled): Threshold[] => (isNote(item) ? FOR_NOTE : FOR_RECORD);
  return showable(
    store,
    closeTo(prompt, [...notesOf(store, scope), ...otherSessionsRecords(store, scope, session)], thresholdsOf),
  );
}

/** The task records of other sessions that tell of one of the errors in a tool's output. */
export function closeToFailure(store: MemoryReader, scope: Scope, session: string, output: string): Recalled[] {
  const lines = [
    ...new Set(output.split('\n').filter((line) => line.length <= MAX_LINE_CHARS && ERROR_LINE.test(line))),
  ];
  if (lines.length === 0) return [];
  const records = otherSessionsRecords(store, scope, session);
  if (records.every((index) => index.totals().count === 0)) return [];
  // Notes only say how rare a word is here. They come by their `errors`.
  const indexes = [...notesOf(store, scope), ...records];
  const thresholdsOf = (item: Recalled): Threshold[] => (isNote(item) ? [] : FOR_ERROR);
  return showable(store, [
    ...new Set(lines.slice(0, MAX_ERROR_LINES).flatMap((line) => closeTo(line, indexes, thresholdsOf))),
  ]);
}
