import type { MemoryReader } from '../notes/reader.js';
import { findTaskRecord } from '../notes/task-records.js';
import type { Database } from '../storage/database.js';
import { firstTurn, lastTurn } from '../storage/search-index/keys.js';
import { DreamdError } from '../util/errors.js';
import { exchangeAt, settlementOf } from './lexical/exchanges.js';
import { type FoundMessage, messageByKey } from './lexical/message-search.js';
import type { Hit } from './search.js';

export type Opened = Omit<Hit, 'score' | 'copies'> & { request?: FoundMessage; reply?: FoundMessage };

interface Place {
  pk: number;
  sessionKey: number;
  session: string;
}

const SESSIONS_NAMED = 5;

const placesOf = (db: Database, id: string, session: string | undefined): Place[] =>
  db.all(
    `SELECT m.pk, s.pk AS sessionKey, s.id AS session FROM sessions s CROSS JOIN messages m ON m.session = s.pk AND m.id = :id
     WHERE (:session IS NULL OR s.id = :session) AND m.origin != 'harness' LIMIT ${SESSIONS_NAMED}`,
    { id, session: session ?? null },
  );

/** The turn of a message, or for tool output the last turn that was spoken before it. */
const spokenTurnOf = (db: Database, { pk, sessionKey }: Place): number | undefined =>
  db.value(
    'SELECT max(turn) FROM turns WHERE turn BETWEEN ? AND ? AND message <= ?',
    ...[firstTurn(sessionKey, false), lastTurn(sessionKey, false), pk],
  );

function messageAt(db: Database, turn: number, byPerson: boolean): FoundMessage | undefined {
  const pk = db.value<number>('SELECT message FROM turns WHERE turn = ? AND byPerson = ?', turn, Number(byPerson));
  return pk === undefined ? undefined : messageByKey(db, pk);
}

function openMessage(db: Database, id: string, session: string | undefined): Opened | undefined {
  const places = placesOf(db, id, session);
  if (places.length > 1)
    throw new DreamdError(
      'invalid_request',
      `Several sessions have a message "${id}".`,
      `Name the hit's session, such as ${places.map((place) => place.session).join(', ')}.`,
    );
  const message = places[0] && messageByKey(db, places[0].pk);
  if (!places[0] || !message) return undefined;
  const turn = spokenTurnOf(db, places[0]);
  const exchange = turn === undefined ? undefined : exchangeAt(db, turn);
  const request = exchange && messageAt(db, exchange.first, true);
  const reply = exchange && messageAt(db, settlementOf(db, exchange).last, false);
  return {
    kind: 'message',
    ...message,
    ...(request && request.id !== id && { request }),
    ...(reply && reply.id !== id && { reply }),
  };
}

function openMemory(store: MemoryReader, id: string): Opened | undefined {
  const note = store.catalog.note(id);
  if (note && !note.pending)
    return { kind: 'memory', id, project: note.project, timestamp: note.saidAt, text: note.body };
  const record = findTaskRecord(store, id);
  if (record) {
    const { session, project, at, body } = record;
    return { kind: 'page', id, session, project, timestamp: at, text: body };
  }
  const page = store.catalog.pages().find((item) => item.id === id);
  return page && { kind: 'page', id, project: page.project, text: page.body };
}

/** The whole text of a hit. A message comes with the request that led to it and the reply that settled that. */
export function openHit(store: MemoryReader, id: string, session: string | undefined): Opened {
  const opened = openMemory(store, id) ?? openMessage(store.db, id, session);
  if (!opened)
    throw new DreamdError('not_found', `No note, page or message has the id "${id}".`, 'Take ids from search.');
  return opened;
}
