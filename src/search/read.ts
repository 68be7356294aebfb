import type { MemoryReader } from '../notes/reader.js';
import { findTaskRecord } from '../notes/task-records.js';
import type { Database } from '../storage/database.js';
import { type FoundMessage, locateMessage, messageByKey } from '../storage/messages/search-hits.js';
import { messageOfTurn, spokenTurnAtOrBefore } from '../storage/search-index/turns.js';
import { DreamdError } from '../util/errors.js';
import { exchangeAt, settlingExchange } from './lexical/exchanges.js';
import type { Hit } from './search.js';

export type Opened = Omit<Hit, 'score' | 'copies'> & { request?: FoundMessage; reply?: FoundMessage };

/** How many sessions an error names when an id is ambiguous. */
const SESSIONS_NAMED = 5;

function messageAt(db: Database, turn: number, byPerson: boolean): FoundMessage | undefined {
  const pk = messageOfTurn(db, turn, byPerson);
  return pk === undefined ? undefined : messageByKey(db, pk);
}

function openMessage(db: Database, id: string, session: string | undefined): Opened | undefined {
  const locations = locateMessage(db, id, session, SESSIONS_NAMED);
  if (locations.length > 1)
    throw new DreamdError(
      'invalid_request',
      `Several sessions have a message "${id}".`,
      `Name the hit's session, such as ${locations.map((location) => location.session).join(', ')}.`,
    );
  const [location] = locations;
  const message = location && messageByKey(db, location.pk);
  if (!location || !message) return undefined;
  const turn = spokenTurnAtOrBefore(db, location.sessionKey, location.pk);
  const exchange = turn === undefined ? undefined : exchangeAt(db, turn);
  const request = exchange && messageAt(db, exchange.first, true);
  const reply = exchange && messageAt(db, settlingExchange(db, exchange).last, false);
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
  const [page] = store.catalog.scopeContents().flatMap(({ pages }) => pages.get(id) ?? []);
  return page && { kind: 'page', id, project: page.project, text: page.body };
}

/** The whole text of a hit. A message comes with the request that led to it and the reply that settled that. */
export function openHit(store: MemoryReader, id: string, session: string | undefined): Opened {
  const opened = openMemory(store, id) ?? openMessage(store.db, id, session);
  if (!opened)
    throw new DreamdError('not_found', `No note, page or message has the id "${id}".`, 'Take ids from search.');
  return opened;
}
