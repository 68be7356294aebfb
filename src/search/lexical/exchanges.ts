import type { Database } from '../../storage/database.js';
import { sessionOfTurn } from '../../storage/search-index/keys.js';
import {
  type Exchange,
  findExchange,
  hasToolTurns,
  openingOfTypedTurn,
  type Turn,
} from '../../storage/search-index/turns.js';
import { fold } from '../../text/fold.js';
import { hasMarker } from '../sentence-markers.js';

/** An agent that works alone for longer than this has moved on to something else. */
const MAX_TURNS = 200;
const MAX_TRIES = 5;
/** A complaint opens its message. A "still" further on is about something else. */
const COMPLAINT_CHARS = 60;

/**
 * Returns a test for whether a turn is from a work session, one in which an agent used tools, as opposed to a chat.
 * It remembers its answers, so make a new one for each search.
 */
export function workSessionTest(db: Database): (turn: Turn) => boolean {
  const answers = new Map<number, boolean>();
  return ({ turn }) => {
    const session = sessionOfTurn(turn);
    const isWork = answers.get(session) ?? hasToolTurns(db, session);
    answers.set(session, isWork);
    return isWork;
  };
}

/** The exchange of a turn that is not tool output. Undefined if there is no such turn. */
export const exchangeAt = (db: Database, turn: number): Exchange | undefined => findExchange(db, turn, MAX_TURNS);

const isComplaint = (db: Database, turn: number): boolean =>
  hasMarker(fold(openingOfTypedTurn(db, turn, COMPLAINT_CHARS) ?? ''), 'complaint');

/** The exchange that settled a request: this one, or the last try if the person said that the earlier ones did not help. */
export function settlingExchange(db: Database, exchange: Exchange): Exchange {
  let settled = exchange;
  for (let tries = 0; tries < MAX_TRIES && isComplaint(db, settled.last + 1); tries++) {
    const next = exchangeAt(db, settled.last + 1);
    if (!next || next.last === next.first) break;
    settled = next;
  }
  return settled;
}
