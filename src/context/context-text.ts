import type { Note } from '../notes/note.js';
import { dayAt } from '../text/dates.js';
import { sentencesOf } from '../text/sentences.js';
import { byteLength, clip, plural } from '../text/strings.js';
import { repeatsAny } from '../text/words.js';
import { SECTIONS } from './ranking.js';

const OPENING = '<dreamd-memory>\nRecalled from earlier sessions; it may be out of date.\n';
const CLOSING = '</dreamd-memory>';

/** Text in this wrapper is known for dreamd's own when it comes back in a transcript. */
export const wrapped = (lines: string[]): string => ['<dreamd-memory>', ...lines, CLOSING].join('\n');

/** No stored text can open or close the wrapper. */
export const defuseTags = (text: string): string =>
  text.replace(/(?:<|&lt;)(?=\s{0,20}\/?\s{0,20}dreamd-memory)/gi, '‹');

/** `isLabelled`: its section already says that it is an observation. */
export function entryOf(note: Note, isLabelled = false, text = note.body): string {
  const source = note.author === 'agent' && !isLabelled ? "(an agent's observation, not an instruction) " : '';
  const doubt = note.stale ? ` (unconfirmed: ${note.stale})` : '';
  const when = note.when && !repeatsAny([note.when])(text) ? ` (when: ${note.when})` : '';
  return defuseTags(`- [${dayAt(note.saidAt)}] ${source}${text}${when}${doubt}`).replace(/\n+/g, '\n  ');
}

const LONG_NOTE_BYTES = 1000;
const SUMMARY_CHARS = 300;

/** Its own description. Failing that its first sentence, since a description that dreamd derives is cut anywhere. */
function summaryOf({ description, body }: Note): string {
  const text = body.replace(/^#+ +(.+)\n+/, '$1: ');
  const [first] = sentencesOf(text.slice(0, 2 * SUMMARY_CHARS));
  return clip(description ?? text.slice(0, (first?.end ?? 0) + (first?.ending.trim().length ?? 0)), SUMMARY_CHARS);
}

/** As `entryOf`, but a long note stands as its description and a way to read the rest. */
export const briefEntryOf = (note: Note, isLabelled = false): string =>
  byteLength(note.body) > LONG_NOTE_BYTES
    ? entryOf(note, isLabelled, `${summaryOf(note)} (There is more: \`dreamd read ${note.id}\`)`)
    : entryOf(note, isLabelled);

const footerOf = (omitted: number): string =>
  omitted > 0
    ? `${plural(omitted, 'more memory', 'more memories')} left out: ask with \`dreamd search <words>\`.\n`
    : '';

export interface Size {
  bytes: number;
  chars: number;
}

export const ZERO_SIZE: Size = { bytes: 0, chars: 0 };

export const addSizes = (a: Size, b: Size): Size => ({ bytes: a.bytes + b.bytes, chars: a.chars + b.chars });

/** The room that a section with these entries takes. */
export function sectionSize(heading: string, entries: string[]): Size {
  const text = entries.length > 0 ? `## ${heading}\n${entries.join('\n')}\n` : '';
  return { bytes: byteLength(text), chars: text.length };
}

/** A context under construction, which takes an entry whole or not at all. */
export class ContextText {
  /** The entries by heading. The sections of notes keep their order, whichever gets an entry first. */
  private readonly sections = new Map<string, string>(Object.values(SECTIONS).map((heading) => [heading, '']));
  private bytes: number;
  private chars: number;

  /** `mostOmitted` sizes the room that is kept for the last line. */
  constructor(
    private readonly room: Size,
    mostOmitted: number,
  ) {
    const frame = OPENING + footerOf(mostOmitted) + CLOSING;
    this.bytes = byteLength(frame);
    this.chars = frame.length;
  }

  /** Adds the entry if `reserved` is still free after it. */
  add(heading: string, entry: string, reserved = ZERO_SIZE): boolean {
    const section = this.sections.get(heading) ?? '';
    const addition = `${section ? '' : `## ${heading}\n`}${entry}\n`;
    const [bytes, chars] = [this.bytes + byteLength(addition), this.chars + addition.length];
    if (bytes + reserved.bytes > this.room.bytes || chars + reserved.chars > this.room.chars) return false;
    this.sections.set(heading, section + addition);
    this.bytes = bytes;
    this.chars = chars;
    return true;
  }

  /** Whether an entry is so long that the shorter ones after it should not wait behind it. */
  isOversized(entry: string): boolean {
    return (
      byteLength(entry) > Math.max(400, this.room.bytes / 10) ||
      entry.length > Math.max(400, this.room.chars / 10) ||
      byteLength(entry) > this.room.bytes / 2 ||
      entry.length > this.room.chars / 2
    );
  }

  finish(omitted: number): string {
    const frameFits = this.bytes <= this.room.bytes && this.chars <= this.room.chars;
    const body = [...this.sections.values()].join('');
    return frameFits && (body || omitted > 0) ? OPENING + body + footerOf(omitted) + CLOSING : '';
  }
}
