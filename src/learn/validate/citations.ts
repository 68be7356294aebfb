import type { Evidence } from '../../notes/note.js';
import type { Database } from '../../storage/database.js';
import { exclusionReason, isChoice, type Message } from '../../storage/messages/types.js';
import { isAutomated } from '../../storage/sessions/scripted.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { typedAndPasted } from '../../text/pasted.js';
import { compare, memoize, unique } from '../../util/collections.js';
import type { Citation, Refusal } from '../proposal.js';
import { locateQuote, objectionToQuote } from './quotes.js';

export interface Source {
  session: Session;
  message: Message;
}

/** The messages that a proposal may cite, by pk. */
export type Sources = ReadonlyMap<number, Source>;

/** A quote that was found in its message. */
export interface Cited extends Source {
  quote: string;
}

const MAX_CITATIONS = 8;
const MAX_QUOTE_CHARS = 1000;

export const isFromPerson = ({ message }: Source): boolean => message.origin === 'human' || isChoice(message);

export const sessionsOf = (cited: Cited[]): Session[] => unique(cited.map(({ session }) => session));

const personsTextOf = memoize((message: Message) =>
  isChoice(message) ? message.text : typedAndPasted(message.text).typed,
);

/** All that the person typed or picked in the cited messages. */
export const personsWords = (cited: Cited[]): string =>
  cited
    .filter(isFromPerson)
    .map(({ message }) => personsTextOf(message))
    .join('\n');

function cite({ message: pk, quote: given }: Citation, sources: Sources): Cited | Refusal {
  const source = sources.get(pk);
  if (!source) return { reason: 'its message is not in the transcript' };
  const { message } = source;
  if (exclusionReason(message)) return { reason: `its message is ${exclusionReason(message)}` };
  if (message.origin === 'harness') return { reason: 'its message is harness text, which no person typed' };
  if (given.length > MAX_QUOTE_CHARS) return { reason: `its quote is over ${MAX_QUOTE_CHARS} characters` };
  const quote = locateQuote(message.text, given);
  if (quote === undefined) return { reason: 'its quote is not in the message' };
  const reason = message.origin === 'human' ? objectionToQuote(quote, message) : undefined;
  return reason ? { reason } : { ...source, quote };
}

/**
 * The valid quotes, oldest first. An invalid one is left out, and the others must then support the proposal. If none
 * is valid, the first one's fault is the reason.
 */
export function citedBy(citations: Citation[], sources: Sources): Cited[] | Refusal {
  const results = citations.slice(0, MAX_CITATIONS).map((citation) => cite(citation, sources));
  const cited = results.filter((result) => 'quote' in result);
  if (cited.length === 0) return (results[0] as Refusal | undefined) ?? { reason: 'it cites no message' };
  return cited.sort((a, b) => compare(a.message.timestamp, b.message.timestamp) || a.message.pk - b.message.pk);
}

/** An agent's quote beside a script's prompt must not count as the person saying it again, so it is marked too. */
export function evidenceOf(db: Database, cited: Cited[]): Evidence[] {
  const isByHand = (item: Cited): boolean => !isAutomated(db, item.session, item.message);
  return cited.map(({ session, message, quote }) => {
    const persons = cited.filter((item) => item.session.pk === session.pk && isFromPerson(item));
    const automated = (persons.length > 0 && !persons.some(isByHand)) || undefined;
    return { session: session.id, message: message.id, quote, at: message.timestamp, automated };
  });
}
