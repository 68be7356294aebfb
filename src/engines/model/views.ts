import { compare, memoize } from '../../base/collections.js';
import type { Note } from '../../memory/note.js';
import { byteLength, clip } from '../../text/strings.js';
import { countShared, termsOf } from '../../text/words.js';
import type { Message } from '../../transcripts/message.js';

// How messages and notes are shown to a model. What a text claims about its author counts for nothing: code goes
// by the stored origin of the message that is cited.

const AUTHORS = { human: 'person', assistant: 'agent', tool: 'tool', harness: 'harness' };

/** `n` is the message's pk, which is short, and unique across sessions. */
export const messageView = ({ pk, origin, timestamp }: Message, text: string, isPart = false): string =>
  `<message n="${pk}" from="${AUTHORS[origin]}" on="${timestamp.slice(0, 10)}"${isPart ? ' part="true"' : ''}>\n${text}\n</message>`;

export function noteLine(note: Note, text = clip(note.body, 600)): string {
  const marks = [
    note.type,
    note.saidAt.slice(0, 10),
    note.project === null && 'everywhere',
    note.author === 'agent' && 'observation',
    (note.pinned || note.handWritten) && 'protected',
  ];
  return `- ${note.id} (${marks.filter(Boolean).join(', ')}) ${text}`;
}

/** Oldest first, so that a new note leaves the text before it as it was. If not all fit, those closest to `subject`. */
export function notesView(notes: Note[], subject: string, maxBytes: number, lineOf = noteLine): string {
  let room = maxBytes;
  const fits = (note: Note): boolean => {
    room -= byteLength(lineOf(note)) + 1;
    return room >= 0;
  };
  const shown = notes.every(fits) ? notes : [];
  if (shown !== notes) {
    const terms = termsOf(subject);
    const closeness = new Map(notes.map((note) => [note, countShared(termsOfNote(note), terms)]));
    const ranked = notes.toSorted(
      (a, b) => (closeness.get(b) ?? 0) - (closeness.get(a) ?? 0) || compare(b.saidAt, a.saidAt),
    );
    room = maxBytes;
    for (const note of ranked) if (room > 0 && fits(note)) shown.push(note);
  }
  const lines = shown
    .toSorted((a, b) => compare(a.createdAt, b.createdAt) || compare(a.id, b.id))
    .map((note) => lineOf(note));
  const rest = notes.length - shown.length;
  return ['<notes>', ...lines, ...(rest > 0 ? [`(${rest} more are not shown.)`] : []), '</notes>'].join('\n');
}

const termsOfNote = memoize((note: Note) => termsOf([note.body, ...note.cues].join(' ')));
