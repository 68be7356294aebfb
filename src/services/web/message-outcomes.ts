import { type Rejection, receiptsOf } from '../../learn/receipt.js';
import { quotesOverlap } from '../../learn/validate/quotes.js';
import { type GoneNote, goneNotesOf } from '../../notes/gone-notes.js';
import { isSuggestion, type Note } from '../../notes/note.js';
import type { MemoryStore } from '../../notes/store.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { maskPasted, PASTED } from '../../text/pasted.js';
import { sentencesOf } from '../../text/sentences.js';
import { append, unique } from '../../util/collections.js';

type ByMessage<Item> = Map<string, (Item & { quote: string })[]>;

/** What became of a session's messages, by message id. */
export interface Outcomes {
  kept: ByMessage<{ note: Note }>;
  suggested: ByMessage<{ note: Note }>;
  gone: ByMessage<GoneNote>;
  passedOver: Map<string, Rejection[]>;
}

export function outcomesOf({ db, catalog }: MemoryStore, session: Session): Outcomes {
  function byMessage<Item extends { note: Note }>(items: Item[]): ByMessage<Item> {
    const found: ByMessage<Item> = new Map();
    for (const item of items)
      for (const { message, quote, session: id } of item.note.evidence)
        if (id === session.id) append(found, message, { ...item, quote });
    return found;
  }
  const passedOver = new Map<string, Rejection[]>();
  for (const { rejected } of receiptsOf(db, session, -1))
    for (const rejection of rejected) append(passedOver, rejection.message, rejection);
  return {
    kept: byMessage(catalog.notes().map((note) => ({ note }))),
    suggested: byMessage(catalog.pendingNotes().flatMap((note) => (isSuggestion(note) ? { note } : []))),
    gone: byMessage(goneNotesOf(db, catalog, session.id)),
    passedOver,
  };
}

export interface Sentence {
  text: string;
  start: number;
  end: number;
}

const QUESTION_MARK = /[?？]/;

/** The person's own sentences in a typed message. A question keeps its mark, without which it would read as a statement. */
export const ownSentences = (text: string): Sentence[] =>
  sentencesOf(maskPasted(text))
    .map(({ start, end, ending }) => {
      const isQuestion = QUESTION_MARK.test(ending) && !ending.includes(PASTED);
      return { text: text.slice(start, isQuestion ? end + ending.length : end), start, end };
    })
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence.text));

/** Why no served note quotes a sentence. */
export interface NotKept {
  outcome: 'unread' | 'passedOver' | 'suggested' | GoneNote['fate'];
  reasons: string[];
  /** The suggestion that quotes it, or the note that replaced the one that did. */
  note?: Note | undefined;
}

export function whyNotKept(outcomes: Outcomes, message: string, sentence: Sentence, isRead: boolean): NotKept {
  const quotesIt = ({ quote }: { quote: string }): boolean => quotesOverlap(quote, sentence.text);
  const suggested = outcomes.suggested.get(message)?.find(quotesIt);
  if (suggested) return { outcome: 'suggested', reasons: [], note: suggested.note };
  const gone = outcomes.gone.get(message)?.findLast(quotesIt);
  if (gone) return { outcome: gone.fate, reasons: [], note: gone.successor };
  if (!isRead) return { outcome: 'unread', reasons: [] };

  const rejections = outcomes.passedOver.get(message) ?? [];
  const own = rejections.filter(({ offset = -1 }) => offset >= sentence.start && offset < sentence.end);
  const ofWholeMessage = rejections.filter(({ offset }) => offset === undefined);
  const reasons = unique((own.length > 0 ? own : ofWholeMessage).map(({ reason }) => reason));
  const otherwise = QUESTION_MARK.test(sentence.text.slice(-1))
    ? 'it is a question'
    : 'nothing lasting was found in it';
  return { outcome: 'passedOver', reasons: reasons.length > 0 ? reasons : [otherwise] };
}
