// Seeded text for the benchmarks: the same on every run.

import { type Note, newNote } from '../../src/notes/note.js';
import { iso, MINUTE } from '../../src/util/time.js';

export const PROJECT = 'shop';
export const EPOCH = Date.UTC(2025, 0);
/** One note in this many says an earlier one again, which gives a dream something to merge. */
export const REPEAT_EVERY = 100;
const VOCABULARY = 50_000;
const SYLLABLES = 'ba ce di fo gu ha ke li mo nu pa re si to vu wa xe yo zi bra cle dro fli gra'.split(' ');

/** Each `_` becomes a word. */
const STATEMENTS = [
  'Always run the _ _ tests before you touch _ or _.',
  'Never deploy _ while the _ _ job reads from _.',
  'The _ service keeps its _ _ in the _ bucket.',
  'We chose _ for _ because _ could not handle _.',
  'The runbook for _ _ lives in docs/_/_.md.',
  'Migrations of the _ schema need a review by _, who owns _ and _.',
  'Prefer _ over _ in the _ _ module.',
  'The _ _ limit of _ is set by the _ gateway.',
];
const RULES = [
  'Always run the _ _ tests before you touch _ or _.',
  'Never deploy _ while the _ _ job reads from _.',
  'From now on, keep the _ _ settings in the _ folder.',
];
const PROMPTS = [
  'why does _ fail when _ is empty?',
  'Add a _ option to the _ command and cover it with a test.',
  'the _ page is slow again, can you look at _ and _',
  'Rename _ to _ and update the callers.',
];
const REPLY = 'I read the _ module. The _ handler calls _ before _ is ready, so I moved the check into _.';
const CODE = '  const _ = await _._(_, { _: true }); // see src/_/_.ts';

function wordOfRank(rank: number): string {
  let word = '';
  for (let rest = rank + 1 + SYLLABLES.length; rest > 0; rest = Math.floor(rest / SYLLABLES.length))
    word += SYLLABLES[rest % SYLLABLES.length];
  return word;
}

export class Writer {
  constructor(private state: number) {}

  /** From 0 up to, but not including, 1. */
  private random(): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return this.state / 2 ** 32;
  }

  private below = (limit: number): number => Math.floor(this.random() * limit);

  /** From 0 up to, but not including, `limit`. By Zipf's law: the first few are common, and most are rare. */
  rank = (limit: number): number => Math.floor(limit ** this.random()) - 1;

  private word = (): string => wordOfRank(this.rank(VOCABULARY));

  private fill = (...templates: string[]): string =>
    (templates[this.below(templates.length)] ?? '').replaceAll('_', () => this.word());

  prompt = (): string => this.fill(...PROMPTS);
  reply = (): string => Array.from({ length: 1 + this.below(3) }, () => this.fill(REPLY)).join(' ');
  code = (): string => Array.from({ length: 5 + this.below(80) }, () => this.fill(CODE)).join('\n');

  rule = (): string => this.fill(...RULES);

  /** Each has a subject of its own, and 2,000 of them fit in the longest message that the rules engine reads. */
  shortRules = (total: number): string[] =>
    Array.from({ length: total }, (_, nth) => `Always run ${wordOfRank(VOCABULARY + nth)} before ${this.word()}.`);

  notes(total: number, projectOf: (nth: number) => string = () => PROJECT): Note[] {
    const notes: Note[] = [];
    for (let nth = 1; nth <= total; nth++) {
      const repeated = nth % REPEAT_EVERY === 0 ? notes[this.below(notes.length)] : undefined;
      const scope = { project: repeated?.project ?? projectOf(nth), subagent: null };
      notes.push(newNote(scope, repeated?.body ?? this.fill(...STATEMENTS), iso(EPOCH + nth * MINUTE)));
    }
    return notes;
  }

  /** A person and an agent in turn, in dreamd's own form. */
  messages = (total: number): object[] =>
    Array.from({ length: total }, (_, nth) =>
      nth % 2 === 0 ? { role: 'user', content: this.prompt() } : { role: 'assistant', content: this.reply() },
    );

  /** One turn as Claude Code records it: a prompt, a tool call, its result and a reply. It is dated `nth` minutes after EPOCH. */
  turn(sessionId: string, nth: number, prompt = this.prompt()): string {
    const records: [string, unknown][] = [
      ['user', prompt],
      ['assistant', [{ type: 'tool_use', name: 'Read', input: { file_path: this.fill('src/_/_.ts') } }]],
      ['user', [{ type: 'tool_result', content: this.code() }]],
      ['assistant', [{ type: 'text', text: this.reply() }]],
    ];
    const shared = { sessionId, cwd: `/bench/${PROJECT}`, timestamp: iso(EPOCH + nth * MINUTE) };
    return records
      .map(([type, content], at) => ({ type, uuid: `turn-${nth}-${at}`, ...shared, message: { role: type, content } }))
      .map((record) => `${JSON.stringify(record)}\n`)
      .join('');
  }
}
