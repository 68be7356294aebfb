import { summariesLinkedIn } from '../notes/composed-line.js';
import type { Edit } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import { readVersion } from '../notes/note-versions.js';
import { linksIn } from '../notes/page.js';
import { termsOf } from '../text/words.js';
import { groupBy } from '../util/collections.js';
import { digest } from '../util/ids.js';

// A step is one unit of a dream's edits, such as a merge. Its keys let a later dream recognise the same step, even if
// the new note has another id or a model has chosen other words. Their hashes are stored, so their form cannot change.

/** For each hashed key, when its step was discarded or proposed. */
export type KnownSteps = Map<string, string>;

interface Signature {
  keys: string[];
  /** For a new note of the person's: when it was last said. If that is after the discard, the step is a new one. */
  saidAt?: string;
  /** All keys must be known, not just one. A page's keys are its sources, and one new source makes a new step. */
  needsAll?: boolean;
}

function pageSignature(path: string, content: string): Signature {
  const notes = linksIn(content, path).flatMap(({ targets }) => targets.filter((to) => to.includes('/notes/')));
  const sources = [...notes, ...summariesLinkedIn(content, path)];
  return { keys: sources.length > 0 ? sources.map((source) => `source ${source}`) : [`page ${path}`], needsAll: true };
}

function signatureOf({ path, before, after, memory, op, successor }: Edit): Signature {
  if (memory === null) return placeOf(path)?.kind === 'page' ? pageSignature(path, after ?? '') : { keys: [] };
  if (op === 'move') return { keys: [`move ${memory}`] };
  if (successor) return { keys: [`pair ${[memory, successor].sort().join(' ')}`] };
  const old = before && readVersion(before);
  const note = after && readVersion(after);
  if (!note) return { keys: old ? [`remove ${memory} ${old.body}`] : [] };
  if (old) {
    if (old.body !== note.body) return { keys: [`reword ${memory} ${old.body}`] };
    const flags = JSON.stringify([note.stale, note.pending, note.mayReplace, note.evidence.length]);
    return { keys: [`mark ${memory} ${flags}`] };
  }
  const quotes = note.evidence.map(({ session, message, quote }) => `quote ${session} ${message} ${quote}`);
  const keys = [`add ${placeOf(path)?.project} ${[...termsOf(note.body)].join(' ')}`, ...quotes];
  return { keys, ...(note.author === 'person' && { saidAt: note.saidAt }) };
}

export const stepKeys = (edits: Edit[]): string[] =>
  edits.flatMap((edit) => signatureOf(edit).keys.map((key) => digest(key)));

function isKnown(edit: Edit, known: KnownSteps): boolean {
  const { keys, saidAt = '', needsAll } = signatureOf(edit);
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
