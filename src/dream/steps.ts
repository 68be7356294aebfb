import { summariesLinkedIn } from '../notes/composed-line.js';
import type { Edit } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import { linksIn } from '../notes/page.js';
import { readVersion } from '../notes/version.js';
import { termsOf } from '../text/words.js';
import { groupBy } from '../util/collections.js';
import { digest } from '../util/ids.js';

// A step is one unit of a dream's edits, such as a merge. Keys let a later dream tell that it is about to take the same
// step again, though the new note has another id, or a model has found other words.

/** By key: when the person turned it down. */
export type KnownSteps = Map<string, string>;

interface Signs {
  keys: string[];
  /** For a new note of the person's: when it was last said. Said after the discard, it is a new step. */
  saidAt?: string;
  /** For a page, whose keys are its sources. With one new source it is a new step. */
  needsAll?: boolean;
}

function signsOf({ path, before, after, memory, op, successor }: Edit): Signs {
  if (memory === null) {
    if (placeOf(path)?.kind !== 'page') return { keys: [] };
    const notes = linksIn(after ?? '', path).flatMap(({ targets }) => targets.filter((to) => to.includes('/notes/')));
    const sources = [...notes, ...summariesLinkedIn(after ?? '', path)];
    return {
      keys: sources.length > 0 ? sources.map((source) => `source ${source}`) : [`page ${path}`],
      needsAll: true,
    };
  }
  if (op === 'move') return { keys: [`move ${memory}`] };
  if (successor) return { keys: [`pair ${[memory, successor].sort().join(' ')}`] };
  const [old, note] = [before && readVersion(before), after && readVersion(after)];
  if (!note) return { keys: old ? [`remove ${memory} ${old.body}`] : [] };
  if (old) {
    const { stale, pending, mayReplace, evidence } = note;
    const isReworded = old.body !== note.body;
    const marks = JSON.stringify([stale, pending, mayReplace, evidence.length]);
    return { keys: [isReworded ? `reword ${memory} ${old.body}` : `mark ${memory} ${marks}`] };
  }
  const quotes = note.evidence.map(({ session, message, quote }) => `quote ${session} ${message} ${quote}`);
  const keys = [`add ${placeOf(path)?.project} ${[...termsOf(note.body)].join(' ')}`, ...quotes];
  return { keys, ...(note.author === 'person' && { saidAt: note.saidAt }) };
}

export const keysOf = (edits: Edit[]): string[] =>
  edits.flatMap((edit) => signsOf(edit).keys.map((key) => digest(key)));

function isKnown(edit: Edit, known: KnownSteps): boolean {
  const { keys, saidAt = '', needsAll } = signsOf(edit);
  const matches = keys.filter((key) => {
    const at = known.get(digest(key));
    return at !== undefined && at >= saidAt;
  });
  return matches.length >= (needsAll ? keys.length : 1);
}

/** The edits that are left without the known steps, and how many steps those were. */
export function withoutSteps(edits: Edit[], known: KnownSteps): { rest: Edit[]; count: number } {
  if (known.size === 0) return { rest: edits, count: 0 };
  const steps = [...groupBy(edits, ({ unit }) => unit)].filter(([, step]) => step.some((edit) => isKnown(edit, known)));
  const units = new Set(steps.map(([unit]) => unit));
  return { rest: edits.filter(({ unit }) => !units.has(unit)), count: units.size };
}
