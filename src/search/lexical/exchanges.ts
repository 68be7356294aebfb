import type { Database } from '../../storage/database.js';
import { firstTurn, lastTurn, sessionOfTurn } from '../../storage/search-index/keys.js';
import { fold } from '../../text/fold.js';
import { hasMarker } from '../sentence-markers.js';

/** The turns from one thing that the person typed up to the last reply to it. */
export interface Exchange {
  first: number;
  last: number;
}

/** An agent that works alone for longer than this has moved on to something else. */
const MAX_TURNS = 200;
const MAX_TRIES = 5;
/** A complaint comes first. A "still" further on is about something else. */
const COMPLAINT_CHARS = 60;

/** Whether an agent used tools in the session, which sets a piece of work apart from a chat. */
export const isWorkSession = (db: Database, session: number): boolean =>
  db.value('SELECT 1 FROM turns WHERE turn BETWEEN ? AND ?', firstTurn(session, true), lastTurn(session, true)) !==
  undefined;

/** The exchange of a turn that is not tool output. Undefined if there is no such turn. */
export function exchangeAt(db: Database, turn: number): Exchange | undefined {
  const session = sessionOfTurn(turn);
  return db.get<Exchange>(
    `SELECT
       coalesce((SELECT turn FROM turns WHERE turn BETWEEN :from AND :turn AND byPerson ORDER BY turn DESC), :from) AS first,
       coalesce((SELECT turn - 1 FROM turns WHERE turn > :turn AND turn <= :to AND byPerson ORDER BY turn),
         (SELECT max(turn) FROM turns WHERE turn BETWEEN :turn AND :to)) AS last
     FROM turns WHERE turn = :turn`,
    {
      turn,
      from: Math.max(firstTurn(session, false), turn - MAX_TURNS),
      to: Math.min(lastTurn(session, false), turn + MAX_TURNS),
    },
  );
}

const typedAt = (db: Database, turn: number): string =>
  db.value<string>(
    'SELECT substr(text, 1, ?) FROM turns JOIN messages ON pk = message WHERE turn = ? AND byPerson',
    ...[COMPLAINT_CHARS, turn],
  ) ?? '';

/** The exchange that settled this one: itself, or the last try if the person said that the ones before did not help. */
export function settlementOf(db: Database, exchange: Exchange): Exchange {
  let settled = exchange;
  for (let tries = 0; tries < MAX_TRIES && hasMarker(fold(typedAt(db, settled.last + 1)), 'complaint'); tries++) {
    const next = exchangeAt(db, settled.last + 1);
    if (!next || next.last === next.first) break;
    settled = next;
  }
  return settled;
}
