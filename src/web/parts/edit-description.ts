import { parse } from 'yaml';
import { counted, dateOf, quoted } from '../format.js';
import type { OutputOf } from '../state/api.js';
import type { Tone } from './basics.js';

// The journal holds a file's text before and after an edit. This describes the difference in words.

export type Change = OutputOf<'changes.get'>;
export type FileEdit = Change['pages'][number] & Partial<Change['edits'][number]>;

type FrontMatter = Record<string, unknown>;

function frontMatterIn(yaml: string): FrontMatter {
  try {
    return Object(parse(yaml, { logLevel: 'error', uniqueKeys: false }));
  } catch {
    return {};
  }
}

export function partsOf(file: string | null): { fields: FrontMatter; lines: string[] } {
  const [, front = '', body = ''] =
    /^\s*(?:---\n([\s\S]*?)\n---(?:\n|$))?([\s\S]*)/.exec(file?.replace(/\r/g, '') ?? '') ?? [];
  return { fields: frontMatterIn(front), lines: body.split('\n').filter((line) => line.trim()) };
}

/** A folder's name is its project's, with some ASCII characters escaped. */
export const placeOf = (path: string): string =>
  /^memory\/projects\/([^/]+)/.exec(path)?.[1]?.replace(/%[2-7][\dA-F]/g, decodeURIComponent) ?? 'Everywhere';

const listed = (value: unknown): string => [value].flat().map(String).join(' · ');
const sizeOf = (value: unknown): number => (Array.isArray(value) ? value.length : 0);
const trigger = (label: string) => (value: unknown) => (value ? `${label}: ${listed(value)}` : `${label} removed`);

/** One changed field in words. A `headline` says all of what happened, and so can stand in place of "Changed". */
type Meaning = string | { headline: string };

const headline = (text: string): Meaning => ({ headline: text });
const textOf = (meaning: Meaning): string => (typeof meaning === 'string' ? meaning : meaning.headline);

function reviewMeaning(awaitsReview: unknown, _old: unknown, { basis }: FrontMatter): Meaning {
  if (awaitsReview) return 'Waits for review again';
  const wasPromoted = basis && basis !== 'accepted' && basis !== 'possible';
  return headline(wasPromoted ? 'Became a rule' : 'Accepted');
}

/** By key of the front matter: what its new value means. Any other key is bookkeeping. */
const MEANINGS: Record<string, (value: unknown, old: unknown, all: FrontMatter) => Meaning | false> = {
  'awaits-review': reviewMeaning,
  pinned: (value) => headline(value ? 'Pinned' : 'Unpinned'),
  shared: (value) => headline(value ? 'Shared with the team' : 'No longer shared'),
  evidence: (value, old) => {
    const added = sizeOf(value) - sizeOf(old);
    return added < 0 ? `Lost ${counted(-added, 'quote')}` : headline('Came up again');
  },
  stale: (value) => (value ? `Could not be confirmed: ${value}` : 'Confirmed again'),
  'may-replace': (value, old) =>
    sizeOf(value) >= sizeOf(old) ? 'May replace an older memory' : 'Its doubtful pair was settled',
  'distinct-from': (value, old) => sizeOf(value) > sizeOf(old) && 'Holds beside a memory like it',
  basis: (value) => value === 'accepted' && headline('Accepted'),
  type: (value, old) => Boolean(old) && `Now of the type ${value}`,
  when: trigger('Situation'),
  paths: trigger('Files'),
  commands: trigger('Commands'),
  errors: trigger('Errors'),
  reviewed: (value) => Boolean(value) && 'Kept as it is, after it had to be repeated',
  cues: () => 'The words that find it in a search were changed',
};

/** These fields change whenever the body does, so they are mentioned only if the body stayed the same. */
const LABEL_MEANINGS: typeof MEANINGS = {
  name: (value, old) => Boolean(old) && `Named ${quoted(String(value))}`,
  description: (value, old) => Boolean(old) && `Described as ${quoted(String(value))}`,
  said: (value, old) => Boolean(old) && `Last said on ${dateOf(String(value))}`,
};

function changesIn(before: FrontMatter, after: FrontMatter, isReworded: boolean): Meaning[] {
  const meanings = Object.entries({ ...MEANINGS, ...(!isReworded && LABEL_MEANINGS) });
  return meanings.flatMap(([key, meaning]) => {
    const isSame = JSON.stringify(before[key] || null) === JSON.stringify(after[key] || null);
    return (!isSame && meaning(after[key], before[key], after)) || [];
  });
}

export interface EditDescription {
  verb: string;
  tone: Tone;
  details: string[];
}

const VERBS: Record<FileEdit['op'], [string, Tone]> = {
  create: ['Added', 'good'],
  restore: ['Restored', 'good'],
  update: ['Changed', 'accent'],
  move: ['Moved', 'accent'],
  merge: ['Merged', 'warn'],
  replace: ['Replaced', 'warn'],
  expire: ['Expired', 'warn'],
  forget: ['Forgotten', 'bad'],
  delete: ['Removed', 'bad'],
};

/** For a note that waits for review, the same steps mean something else. */
function verbInReview({ op }: FileEdit, fields: FrontMatter): [string, Tone] | undefined {
  if (!fields['awaits-review']) return undefined;
  if (op === 'forget') return ['Rejected', 'bad'];
  if (op === 'merge' && fields['conflicts-with']) return ['Accepted', 'good'];
  if (op === 'restore') return ['Back in review', 'plain'];
  if (op !== 'create') return undefined;
  return [fields.author === 'team' || fields['conflicts-with'] ? 'Sent for review' : 'Suggested', 'plain'];
}

export function describeEdit(edit: FileEdit): EditDescription {
  const before = partsOf(edit.before);
  const after = partsOf(edit.after);
  const [verb, tone] = verbInReview(edit, (edit.after === null ? before : after).fields) ?? VERBS[edit.op];
  if (!edit.memory || edit.before === null || edit.after === null) return { verb, tone, details: [] };
  const isReworded = before.lines.join('\n') !== after.lines.join('\n');
  const meanings = changesIn(before.fields, after.fields, isReworded);
  const details = [...new Set(meanings.map(textOf))];
  if (edit.from) details.unshift(`From ${placeOf(edit.from)} to ${placeOf(edit.path)}`);
  if (edit.op === 'move') return { verb, tone, details };
  const main = isReworded ? 'Reworded' : meanings.find((meaning) => typeof meaning !== 'string')?.headline;
  return { verb: main ?? verb, tone, details: details.filter((detail) => detail !== main) };
}

const ACTORS: Record<Change['cause'], string> = {
  api: 'By you',
  agent: 'By an agent',
  import: "Imported from an agent's own memory",
  extract: 'Learned from a session',
  dream: 'By a dream',
  'hand-edit': 'By you, in its file',
  revert: 'By an undo',
  erase: 'By erasing a session',
  sync: 'From another of your machines',
};

export function actorOf({ cause, source, edits, editCount }: Change): string {
  if (cause !== 'sync' || source !== 'team') return ACTORS[cause];
  const name = editCount === 1 && partsOf(edits[0]?.after ?? edits[0]?.before ?? null).fields['shared-by'];
  return name ? `By ${name}, through team sync` : 'By your team, through sync';
}
