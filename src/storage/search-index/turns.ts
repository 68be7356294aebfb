import { groupBy } from '../../util/collections.js';
import type { Database } from '../database.js';
import { firstTurn, lastTurn, sessionOfTurn } from './keys.js';

// Reads the table turns. Where a query returns many rows it joins them into one JSON text, which crosses into
// JavaScript many times faster.

/** What the index knows of a message. */
export interface Turn {
  turn: number;
  /** The message's pk. */
  message: number;
  saidAt: number;
  speaker: string;
  byPerson: 0 | 1;
  length: number;
  traits: number;
}

/** A span of time, and the range of turns that holds everything said in it. All ends are included. */
export interface TimeWindow {
  since: number;
  until: number;
  /** Both are null if nothing was said then. */
  firstTurn: number | null;
  lastTurn: number | null;
}

/** The turns from one message that the person typed up to the last reply to it. */
export interface Exchange {
  first: number;
  last: number;
}

/** Those of the turns that exist. */
export const findTurns = (db: Database, turns: number[]): Turn[] =>
  JSON.parse(
    db.value<string>(
      `SELECT json_group_array(json_object('turn', turn, 'message', message, 'saidAt', saidAt, 'speaker', speaker,
         'byPerson', byPerson, 'length', length, 'traits', traits))
       FROM turns WHERE turn IN (SELECT value FROM json_each(?))`,
      JSON.stringify(turns),
    ) ?? '[]',
  );

/** When each turn was said, in the order given. */
export const timesOfTurns = (db: Database, turns: number[]): (number | null)[] =>
  JSON.parse(
    db.value<string>(
      'SELECT json_group_array((SELECT saidAt FROM turns WHERE turn = value)) FROM json_each(?)',
      JSON.stringify(turns),
    ) ?? '[]',
  );

/** Turns that a person typed at or after `from` and before `to`. */
export const turnsTypedBetween = (db: Database, scopes: string[], from: number, to: number, limit: number): number[] =>
  db
    .all<{ turn: number }>(
      `SELECT turn FROM turns WHERE scope IN (SELECT value FROM json_each(:scopes))
       AND saidAt >= :from AND saidAt < :to AND byPerson LIMIT :limit`,
      { scopes: JSON.stringify(scopes), from, to, limit },
    )
    .map(({ turn }) => turn);

export const timeOfNewestTurn = (db: Database, scopes: string[]): number | undefined =>
  db.value('SELECT max((SELECT max(saidAt) FROM turns WHERE scope = value)) FROM json_each(?)', JSON.stringify(scopes));

export const findTimeWindow = (db: Database, scopes: string[], since: number, until: number): TimeWindow | undefined =>
  db.get(
    `SELECT :since AS since, :until AS until, min(turn) AS firstTurn, max(turn) AS lastTurn FROM turns
     WHERE scope IN (SELECT value FROM json_each(:scopes)) AND saidAt BETWEEN :since AND :until`,
    { scopes: JSON.stringify(scopes), since, until },
  );

export const hasToolTurns = (db: Database, session: number): boolean =>
  db.value('SELECT 1 FROM turns WHERE turn BETWEEN ? AND ?', firstTurn(session, true), lastTurn(session, true)) !==
  undefined;

/** The exchange around a turn that is not tool output, cut off `reach` turns to either side of it. */
export function findExchange(db: Database, turn: number, reach: number): Exchange | undefined {
  const session = sessionOfTurn(turn);
  return db.get(
    `SELECT
       coalesce((SELECT turn FROM turns WHERE turn BETWEEN :from AND :turn AND byPerson ORDER BY turn DESC), :from) AS first,
       coalesce((SELECT turn - 1 FROM turns WHERE turn > :turn AND turn <= :to AND byPerson ORDER BY turn),
         (SELECT max(turn) FROM turns WHERE turn BETWEEN :turn AND :to)) AS last
     FROM turns WHERE turn = :turn`,
    {
      turn,
      from: Math.max(firstTurn(session, false), turn - reach),
      to: Math.min(lastTurn(session, false), turn + reach),
    },
  );
}

/** The first characters of a turn, if a person typed it. */
export const openingOfTypedTurn = (db: Database, turn: number, chars: number): string | undefined =>
  db.value(
    'SELECT substr(text, 1, ?) FROM turns JOIN messages ON pk = message WHERE turn = ? AND byPerson',
    chars,
    turn,
  );

/** The turn of a message, or for tool output the last turn before it that is not tool output. */
export const spokenTurnAtOrBefore = (db: Database, session: number, message: number): number | undefined =>
  db.value('SELECT max(turn) FROM turns WHERE turn BETWEEN :first AND :last AND message <= :message', {
    first: firstTurn(session, false),
    last: lastTurn(session, false),
    message,
  });

/** The pk of a turn's message, if `byPerson` is true of it. */
export const messageOfTurn = (db: Database, turn: number, byPerson: boolean): number | undefined =>
  db.value('SELECT message FROM turns WHERE turn = ? AND byPerson = ?', turn, Number(byPerson));

/** The turns of these messages, in the order given. Tool output is left out. */
export function turnsOfMessages(db: Database, messages: number[]): number[] {
  const rows = db.all<{ pk: number; session: number }>(
    'SELECT pk, session FROM messages WHERE pk IN (SELECT value FROM json_each(?))',
    JSON.stringify(messages),
  );
  // The table has no index by message, so each session's range of turns is scanned.
  const found = [...groupBy(rows, ({ session }) => session)].flatMap(([session, own]) =>
    db.all<{ turn: number; message: number }>(
      'SELECT turn, message FROM turns WHERE turn BETWEEN ? AND ? AND message IN (SELECT value FROM json_each(?))',
      firstTurn(session, false),
      lastTurn(session, false),
      JSON.stringify(own.map(({ pk }) => pk)),
    ),
  );
  const turns = new Map(found.map(({ message, turn }) => [message, turn]));
  return messages.flatMap((message) => turns.get(message) ?? []);
}
