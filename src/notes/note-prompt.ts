import { dayAt } from '../text/dates.js';
import { byteLength, clip } from '../text/strings.js';
import { countShared, termsOf } from '../text/words.js';
import { compare, memoize } from '../util/collections.js';
import { isReplaceable, type Note, timesSaid } from './note.js';

// How notes are shown to a model.

function kindOf(note: Note): string {
  if (note.pending) return 'suggestion';
  return note.author === 'agent' ? 'observation' : note.type;
}

export function noteLine(note: Note, text = clip(note.body, 600)): string {
  const tags = [
    kindOf(note),
    dayAt(note.saidAt),
    timesSaid(note) > 1 && `${timesSaid(note)} sessions`,
    note.project === null && 'everywhere',
    !isReplaceable(note) && 'protected',
    note.mayReplace && `may replace ${note.mayReplace.join(' ')}`,
  ];
  return `- ${note.id} (${tags.filter(Boolean).join(', ')}) ${text}`;
}

const termsOfNote = memoize((note: Note) => termsOf([note.body, ...note.cues].join(' ')));

/** Those that share most of their words with `subject` first. What is said often is likely to be said again. */
function byCloseness(notes: Note[], subject: string): Note[] {
  const terms = termsOf(subject);
  const closeness = (note: Note): number =>
    countShared(termsOfNote(note), terms) / (termsOfNote(note).size + 1) + Math.min(timesSaid(note), 4) / 10;
  const scores = new Map(notes.map((note) => [note, closeness(note)]));
  return notes.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0) || compare(b.saidAt, a.saidAt));
}

/**
 * Lists the notes, or those closest to `subject` if not all fit. They go oldest first, so that adding a note does not
 * change the start of a prompt.
 */
export function renderNotesForModel(notes: Note[], subject: string, maxBytes: number, lineOf = noteLine): string {
  const fitting = (candidates: Note[]): Note[] => {
    let room = maxBytes;
    return candidates.filter((note) => {
      if (room > 0) room -= byteLength(lineOf(note)) + 1;
      return room > 0;
    });
  };
  const shown = fitting(notes).length === notes.length ? notes : fitting(byCloseness(notes, subject));
  const lines = shown
    .toSorted((a, b) => compare(a.createdAt, b.createdAt) || compare(a.id, b.id))
    .map((note) => lineOf(note));
  const rest = notes.length - shown.length;
  return ['<notes>', ...lines, ...(rest > 0 ? [`(${rest} more are not shown.)`] : []), '</notes>'].join('\n');
}
