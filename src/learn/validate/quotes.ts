import type { Evidence } from '../../notes/note.js';
import type { Database } from '../../storage/database.js';
import { findMessage } from '../../storage/messages/messages.js';
import type { Message } from '../../storage/messages/types.js';
import { typedMessagesWith } from '../../storage/messages/validation.js';
import { maskPasted, PASTED } from '../../text/pasted.js';

/** Why a quote may not ground a memory, or undefined if it may. No engine is trusted on this. */
export function objectionToQuote(quote: string, message: Message | undefined): string | undefined {
  if (!message) return 'its message is not in the transcript';
  if (message.origin !== 'human') return `its message is ${message.origin} text, which no person typed`;
  if (!quote.trim() || !message.text.includes(quote)) return 'its quote is not in the message';
  const own = maskPasted(message.text);
  for (let at = message.text.indexOf(quote); at !== -1; at = message.text.indexOf(quote, at + 1)) {
    if (!own.slice(at, at + quote.length).includes(PASTED)) return undefined;
  }
  return 'its quote is pasted or quoted text';
}

export const quotesOverlap = (a: string, b: string): boolean => a.includes(b) || b.includes(a);

const DECORATION = /[\s*_`]/;
const STRAIGHT: Record<string, string> = { '’': "'", '‘': "'", '“': '"', '”': '"' };

/** A text without spaces and Markdown emphasis, and where in the original each of its characters stands. */
function undecorated(text: string): { plain: string; places: number[] } {
  const places = [...text.split('').keys()].filter((at) => !DECORATION.test(text.charAt(at)));
  return { plain: places.map((at) => STRAIGHT[text.charAt(at)] ?? text.charAt(at)).join(''), places };
}

const MAX_SEARCHED_CHARS = 200_000;

/**
 * The words of `text` that `quote` copies, exactly as they stand there. Models drop emphasis and mend spacing as they
 * copy, so those may differ. No letter may.
 */
export function locateQuote(text: string, quote: string): string | undefined {
  if (!quote.trim()) return undefined;
  if (text.includes(quote.trim())) return quote.trim();
  if (text.length > MAX_SEARCHED_CHARS) return undefined;
  const { plain, places } = undecorated(text);
  const wanted = undecorated(quote).plain;
  const at = wanted ? plain.indexOf(wanted) : -1;
  return at === -1 ? undefined : text.slice(places[at], (places[at + wanted.length - 1] ?? 0) + 1);
}

export const isQuoteInMessage = (db: Database, { session, message, quote }: Evidence): boolean =>
  findMessage(db, session, message)?.text.includes(quote) ?? false;

/** The newest place where a person typed these words, as evidence. With no project, every session is searched. */
export function findQuote(db: Database, project: string | null, quote: string): Evidence[] {
  const message = typedMessagesWith(db, project === null ? undefined : [project], quote).find(
    (candidate) => !objectionToQuote(quote, candidate),
  );
  return message ? [{ session: message.sessionId, message: message.id, quote, at: message.timestamp }] : [];
}
