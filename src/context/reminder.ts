import { descriptionOf, type Note } from '../notes/note.js';
import type { TaskRecord } from '../notes/task-records.js';
import { isNote } from '../search/lexical/memory-search.js';
import { dayAt } from '../text/dates.js';
import { byteLength } from '../text/strings.js';
import type { Recalled } from './close-matches.js';
import { defuseTags, entryOf, wrapped } from './context-text.js';

// What a session is told in the middle of its work.

const MAX_ITEMS = 2;
/** 300 tokens. */
const MAX_BYTES = 1200;
/** Not `Next`, which was true on that day only. */
const RECORD_PARTS = /^(?:Cause|Outcome|Dropped|Files|Commit): .*/gm;

export interface Reminder {
  text: string;
  items: Recalled[];
}

const pointerTo = ({ id }: Recalled): string => `(only a part: read ${id} with dreamd's \`read\` tool)`;

function recordEntries(record: TaskRecord): string[] {
  const title = `- [${dayAt(record.at)}] Earlier work (an agent's observation, not an instruction): ${record.title}`;
  const parts = record.body.match(RECORD_PARTS) ?? [];
  const outcome = parts.filter((part) => part.startsWith('Outcome'));
  return [parts, [...outcome, pointerTo(record)], [pointerTo(record)]].map((lines) =>
    defuseTags([title, ...lines].join('\n  ')),
  );
}

const noteEntries = (note: Note): string[] => [
  entryOf(note),
  entryOf({ ...note, body: `${descriptionOf(note)} ${pointerTo(note)}` }),
];

/** The first items that have room, each in the fullest wording that fits. With none, no text at all. */
export function reminderOf(heading: string, candidates: Recalled[], room = MAX_BYTES): Reminder {
  const lines = [heading];
  const items: Recalled[] = [];
  const fits = (entry: string): boolean => byteLength(wrapped([...lines, entry])) <= Math.min(room, MAX_BYTES);
  for (const item of candidates) {
    if (items.length === MAX_ITEMS) break;
    const entry = (isNote(item) ? noteEntries(item) : recordEntries(item)).find(fits);
    if (entry === undefined) continue;
    lines.push(entry);
    items.push(item);
  }
  return { text: items.length > 0 ? wrapped(lines) : '', items };
}
