import { notFound } from '../util/errors.js';
import { takeMessages } from '../util/heap.js';
import { digest } from '../util/ids.js';
import { latest } from '../util/time.js';
import type { Database } from './database.js';
import type { IncomingMessage, Message } from './message.js';
import { applyRewind } from './rewinds.js';
import { firstTurn, lastTurn } from './search-index/keys.js';
import { addToIndex, type Indexable, removeFromIndex } from './search-index/write.js';

export interface Session {
  pk: number;
  id: string;
  project: string | null;
  subagent: string | null;
  agent: string | null;
  format: string;
  scripted: (typeof DRIVEN_BY)[keyof typeof DRIVEN_BY];
  learn: 0 | 1;
  watermark: number;
  total: number;
  createdAt: string;
  receivedAt: string;
  lastSaidAt: string | null;
}

export type NewSession = Pick<Session, 'id' | 'project' | 'subagent' | 'agent' | 'format' | 'scripted' | 'learn'>;

export const findSession = (db: Database, id: string): Session | undefined =>
  db.get('SELECT * FROM sessions WHERE id = ?', id);

export function getSession(db: Database, id: string): Session {
  const session = findSession(db, id);
  if (!session) throw notFound('session', id, '/v1/sessions');
  return session;
}

export function saveSession(db: Database, session: NewSession, now: string): Session {
  db.run(
    `INSERT INTO sessions (id, project, subagent, agent, format, scripted, learn, createdAt, receivedAt)
     VALUES (:id, :project, :subagent, :agent, :format, :scripted, :learn, :now, :now)
     ON CONFLICT (id) DO UPDATE SET agent = :agent, scripted = :scripted, learn = :learn`,
    { ...session, now },
  );
  return getSession(db, session.id);
}

export const findMessage = (db: Database, session: string, id: string): Message | undefined =>
  db.get('SELECT m.* FROM messages m JOIN sessions s ON s.pk = m.session WHERE s.id = ? AND m.id = ?', session, id);

/** Fewer than `limit` if they are very long. */
export const messagesAfter = (db: Database, session: Session, after: number, limit: number): Message[] =>
  takeMessages(
    db.iterate<Message>(
      'SELECT * FROM messages WHERE session = ? AND pk > ? ORDER BY pk LIMIT ?',
      session.pk,
      after,
      limit,
    ),
  );

const PAGE_MESSAGES = 200;

/** The messages after the watermark, up to a pk. They are read a page at a time, as they are needed. */
export function* unreadMessages(db: Database, session: Session, upTo = Number.POSITIVE_INFINITY): Generator<Message> {
  for (let after = session.watermark; ; ) {
    const page = messagesAfter(db, session, after, PAGE_MESSAGES).filter(({ pk }) => pk <= upTo);
    if (page.length === 0) return;
    yield* page;
    after = page.at(-1)?.pk ?? 0;
  }
}

/** In SQL: a message that is small enough to hold in memory beside many others. A larger one is a paste or a log. */
export const IS_SMALL = 'octet_length(text) < 200000';

/** The last few things that the person and the agent said up to the watermark, oldest first. */
export const spokenBefore = (db: Database, session: Session, limit: number): Message[] =>
  db
    .all<Message>(
      `SELECT * FROM messages WHERE session = ? AND pk <= ? AND origin IN ('human', 'assistant') AND ${IS_SMALL}
       ORDER BY pk DESC LIMIT ?`,
      ...[session.pk, session.watermark, limit],
    )
    .reverse();

export const hasTypedMessage = (db: Database, session: Session): boolean =>
  db.value("SELECT 1 FROM messages WHERE session = ? AND origin = 'human' AND NOT (copied OR rewound)", session.pk) !==
  undefined;

/** The position from which a page of messages has `before` messages ahead of the given one. */
export const positionBefore = (db: Database, session: Session, message: Message, before: number): number =>
  db.value(
    'SELECT pk FROM messages WHERE session = ? AND pk < ? ORDER BY pk DESC LIMIT 1 OFFSET ?',
    session.pk,
    message.pk,
    before,
  ) ?? 0;

export const digestOf = (message: IncomingMessage): string => digest(message.text, 16);

/** Claude Code repeats earlier records, with their ids and times, in a resumed or forked session. */
const isHeldElsewhere = (db: Database, session: Session, message: IncomingMessage, textDigest: string): boolean =>
  session.format === 'claude-code' &&
  message.origin === 'human' &&
  db.value(
    `SELECT 1 FROM messages m JOIN sessions s ON s.pk = m.session
     WHERE m.origin = 'human' AND m.digest = ? AND m.id = ? AND m.timestamp = ? AND s.project IS ? AND s.learn`,
    textDigest,
    message.id,
    message.timestamp ?? '',
    session.project,
  ) !== undefined;

/** `clash`: the id is taken by a message with other text. */
function insertMessage(
  db: Database,
  session: Session,
  message: IncomingMessage,
  now: string,
): Indexable | 'known' | 'clash' {
  const { id, role, origin, speaker = null, text, tools } = message;
  // What claims to be said in the future would outrank every later correction.
  const timestamp = message.timestamp && message.timestamp < now ? message.timestamp : now;
  const textDigest = digestOf(message);
  const stored = db.value<string>('SELECT digest FROM messages WHERE session = ? AND id = ?', session.pk, id);
  if (stored) return stored === textDigest ? 'known' : 'clash';
  const copied = message.copied || isHeldElsewhere(db, session, message, textDigest);
  const pk = db.insert(
    'INSERT INTO messages (session, id, role, origin, speaker, timestamp, copied, digest, text, tools) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    ...[session.pk, id, role, origin, speaker, timestamp, Number(copied), textDigest, text],
    tools ? JSON.stringify(tools) : null,
  );
  applyRewind(db, session.pk, pk, message);
  return { pk, session: session.pk, project: session.project, origin, speaker, timestamp, text };
}

/**
 * Stores and indexes the messages that are new, and returns them. For one whose id is taken by other text,
 * `onClash` may give another id. Call it inside a transaction.
 */
export function addMessages(
  db: Database,
  session: Session,
  messages: IncomingMessage[],
  now: string,
  onClash: (message: IncomingMessage) => string | undefined,
): IncomingMessage[] {
  const rows: Indexable[] = [];
  const added = messages.filter((message) => {
    let row = insertMessage(db, session, message, now);
    const id = row === 'clash' && onClash(message);
    if (id) row = insertMessage(db, session, { ...message, id }, now);
    return typeof row === 'object' && rows.push(row);
  });
  if (added.length === 0) return added;
  db.run(
    "UPDATE sessions SET total = total + ?, receivedAt = ?, lastSaidAt = max(coalesce(lastSaidAt, ''), ?) WHERE pk = ?",
    ...[added.length, now, latest(rows.map((row) => row.timestamp)), session.pk],
  );
  addToIndex(db, rows);
  return added;
}

/** Returns whether it was new. Call it inside a transaction. */
export const addMessage = (db: Database, session: Session, message: IncomingMessage, now: string): boolean =>
  addMessages(db, session, [message], now, () => undefined).length > 0;

export function deleteSession(db: Database, session: Session): void {
  removeFromIndex(db, firstTurn(session.pk, false), lastTurn(session.pk, true));
  db.run('DELETE FROM sessions WHERE pk = ?', session.pk);
}

/** The values of a session's `scripted`. An SDK drives both scripts and front ends in which a person converses. */
export const DRIVEN_BY = { person: 0, script: 1, sdk: 2 } as const;

const MAX_TYPED_CHARS = 2000;

/** Whether no person was at the keyboard. On an SDK, a second prompt that is short and is not markup shows one. */
export function isScripted(db: Database, session: Pick<Session, 'pk' | 'scripted'>): boolean {
  if (session.scripted !== DRIVEN_BY.sdk) return session.scripted === DRIVEN_BY.script;
  const sql = `SELECT 1 FROM messages WHERE session = :pk AND origin = 'human' AND length(text) < ${MAX_TYPED_CHARS}
    AND substr(ltrim(text, char(9, 10, 32)), 1, 1) NOT IN ('<', '{')
    AND digest != (SELECT digest FROM messages WHERE session = :pk AND origin = 'human' ORDER BY pk LIMIT 1)`;
  return db.value(sql, { pk: session.pk }) === undefined;
}

const LONG_PROMPT_CHARS = 200;

/** A scripted run, or a long prompt that was sent before word for word, is not a person saying something again. */
export function isAutomated(db: Database, session: Pick<Session, 'pk' | 'scripted'>, message: Message): boolean {
  if (isScripted(db, session)) return true;
  if (message.origin !== 'human') return false;
  if (message.text.length < LONG_PROMPT_CHARS) return false;
  return (
    db.value("SELECT 1 FROM messages WHERE origin = 'human' AND digest = ? AND pk < ?", message.digest, message.pk) !==
    undefined
  );
}
