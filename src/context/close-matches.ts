import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import { showableIn, type TaskRecord, taskRecords } from '../notes/task-records.js';
import { rarity } from '../search/lexical/bm25.js';
import { byScore, isNote, matchItems } from '../search/lexical/memory-search.js';
import { memoize } from '../util/collections.js';
import { sum } from '../util/numbers.js';
import { subjectOf } from './goal.js';

// What is put in front of an agent unasked must match far better than a search hit: among a hundred task records, some
// share a few words with any prompt.

export type Recalled = Note | TaskRecord;

interface Bar {
  /** How much must be shared, in words that only one item has. */
  weight: number;
  /** What part of the text's own weight that must be. */
  share: number;
}

// Either most of a short text, or much of a long one. Chosen on one real history, with bench/replay.
const FOR_NOTE: Bar[] = [
  { weight: 1.3, share: 0.55 },
  { weight: 3, share: 0.3 },
];
const FOR_RECORD: Bar[] = [
  { weight: 1.8, share: 0.65 },
  { weight: 2.3, share: 0.25 },
];
const FOR_ERROR: Bar[] = [{ weight: 2.5, share: 0.6 }];
const MAX_ERROR_LINES = 8;
const MAX_LINE_CHARS = 300;
const ERROR_LINE = /error|exception|fatal|panic|fail|cannot|can't|could not|unable|denied|refused|not found|no such/i;

/** The terms that say what the work was about, which the account of its outcome would water down. */
const problemOf = memoize(
  ({ title, body }: TaskRecord) =>
    new Set(subjectOf([title, ...(body.match(/(?<=^(?:Cause|Cues): ).*/gm) ?? [])].join('\n'))),
);

function closeTo(text: string, items: Recalled[], barsOf: (item: Recalled) => Bar[]): Recalled[] {
  const subject = subjectOf(text);
  const { matched, rarityOf } = matchItems(items, subject);
  const weightOf = (term: string): number => Math.min(1, rarityOf(term) / rarity(1, items.length));
  const total = sum(subject, weightOf);
  return matched
    .map(({ item, strengths }) => {
      const shared = [...strengths.keys()].filter((term) => isNote(item) || problemOf(item).has(term));
      return { item, score: sum(shared, weightOf) };
    })
    .filter(({ item, score }) => barsOf(item).some(({ weight, share }) => score >= weight && score >= share * total))
    .sort(byScore)
    .map(({ item }) => item);
}

function candidates(store: MemoryReader, scope: Scope, session: string): Recalled[] {
  const records = taskRecords(store, scope.project).filter(
    (record) => record.session !== session && (record.subagent === null || record.subagent === scope.subagent),
  );
  return [...store.catalog.notes(visibleScopes(scope)), ...records];
}

const showable = (store: MemoryReader, { project }: Scope, items: Recalled[]): Recalled[] =>
  items.filter((item) => isNote(item) || showableIn(store.db, project)(item.body));

/** The notes, and the task records of other sessions, that are about what a prompt is about. Best first. */
export function closeToPrompt(store: MemoryReader, scope: Scope, session: string, prompt: string): Recalled[] {
  const barsOf = (item: Recalled): Bar[] => (isNote(item) ? FOR_NOTE : FOR_RECORD);
  return showable(store, scope, closeTo(prompt, candidates(store, scope, session), barsOf));
}

/** The task records of other sessions that tell of one of the errors in a tool's output. */
export function closeToFailure(store: MemoryReader, scope: Scope, session: string, output: string): Recalled[] {
  const lines = [
    ...new Set(output.split('\n').filter((line) => line.length <= MAX_LINE_CHARS && ERROR_LINE.test(line))),
  ];
  if (lines.length === 0) return [];
  const items = candidates(store, scope, session);
  // Notes only say how rare a word is here. They come by their `errors`.
  if (items.every(isNote)) return [];
  const barsOf = (item: Recalled): Bar[] => (isNote(item) ? [] : FOR_ERROR);
  return showable(store, scope, [
    ...new Set(lines.slice(0, MAX_ERROR_LINES).flatMap((line) => closeTo(line, items, barsOf))),
  ]);
}
