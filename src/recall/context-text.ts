import type { Note } from '../memory/note.js';
import { byteLength, plural } from '../text/strings.js';

const OPENING = '<dreamd-memory>\nRecalled from earlier sessions; it may be out of date.\n';
const CLOSING = '</dreamd-memory>';

/** No stored text can open or close the wrapper. */
export const inert = (text: string): string => text.replace(/(?:<|&lt;)(?=\s{0,20}\/?\s{0,20}dreamd-memory)/gi, '‹');

export function entryOf(note: Note): string {
  const source = note.author === 'agent' ? "(an agent's observation, not an instruction) " : '';
  const doubt = note.stale ? ` (unconfirmed: ${note.stale})` : '';
  return inert(`- [${note.saidAt.slice(0, 10)}] ${source}${note.body}${doubt}`).replace(/\n+/g, '\n  ');
}

const footerOf = (omitted: number): string =>
  omitted > 0
    ? `${plural(omitted, 'more memory', 'more memories')} left out: ask with \`dreamd search <words>\`.\n`
    : '';

export interface Room {
  bytes: number;
  chars: number;
}

/** A context under construction, which takes an entry whole or not at all. */
export class ContextText {
  private body = '';
  private heading = '';
  private bytes: number;
  private chars: number;

  /** `mostOmitted` sizes the room that is kept for the last line. */
  constructor(
    private readonly room: Room,
    mostOmitted: number,
  ) {
    const frame = OPENING + footerOf(mostOmitted) + CLOSING;
    this.bytes = byteLength(frame);
    this.chars = frame.length;
  }

  /** Adds the entry if the text then fills at most `share` of the room. */
  add(heading: string, entry: string, share = 1): boolean {
    const addition = `${heading === this.heading ? '' : `## ${heading}\n`}${entry}\n`;
    const [bytes, chars] = [this.bytes + byteLength(addition), this.chars + addition.length];
    if (bytes > this.room.bytes * share || chars > this.room.chars * share) return false;
    this.body += addition;
    this.heading = heading;
    this.bytes = bytes;
    this.chars = chars;
    return true;
  }

  /** Whether an entry is so long that the shorter ones after it should not wait behind it. */
  isOutsize(entry: string): boolean {
    return (
      byteLength(entry) > Math.max(400, this.room.bytes / 10) ||
      entry.length > Math.max(400, this.room.chars / 10) ||
      byteLength(entry) > this.room.bytes / 2 ||
      entry.length > this.room.chars / 2
    );
  }

  finish(omitted: number): string {
    const frameFits = this.bytes <= this.room.bytes && this.chars <= this.room.chars;
    return frameFits && (this.body || omitted > 0) ? OPENING + this.body + footerOf(omitted) + CLOSING : '';
  }
}
