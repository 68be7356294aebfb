import { takeMessages } from '../../util/heap.js';
import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';
import type { Message } from './types.js';

// What the validator looks up in a session's messages.

/** The pk of the first message that the person typed after this one. */
export const nextTypedPk = (db: Database, session: Session, message: Message): number | undefined =>
  db.value("SELECT min(pk) FROM messages WHERE session = ? AND pk > ? AND origin = 'human'", session.pk, message.pk);

/** The id of the last message that the person typed before this one. */
export const previousTypedId = (db: Database, session: Session, message: Message): string | undefined =>
  db.value(
    "SELECT id FROM messages WHERE session = ? AND pk < ? AND origin = 'human' ORDER BY pk DESC LIMIT 1",
    session.pk,
    message.pk,
  );

/** The newest messages that a person typed with these words in them. Without `projects`, in any project. */
export function typedMessagesWith(
  db: Database,
  projects: [string | null] | undefined,
  words: string,
): (Message & { sessionId: string })[] {
  const rows = db.iterate<Message & { sessionId: string }>(
    `SELECT m.*, s.id AS sessionId FROM messages m INDEXED BY messages_typed JOIN sessions s ON s.pk = m.session
     WHERE m.origin = 'human' AND NOT (m.copied OR m.rewound) AND (:anywhere OR s.project IS :project) AND instr(m.text, :words)
     ORDER BY m.timestamp DESC LIMIT 20`,
    { anywhere: Number(!projects), project: projects?.[0] ?? null, words },
  );
  return takeMessages(rows);
}

// A mention is looked for in any case of the letters A to Z, so `text` must have those in lower case.

const MENTIONS = 'FROM messages WHERE session = ? AND instr(lower(text), ?)';
const IS_TOOL_OUTPUT = "(origin = 'tool' AND text NOT LIKE '[call %')";

const MENTIONED_BY = {
  anyone: `SELECT 1 ${MENTIONS}`,
  person: `SELECT 1 ${MENTIONS} AND origin = 'human'`,
  personOrAgent: `SELECT 1 ${MENTIONS} AND NOT ${IS_TOOL_OUTPUT} AND origin != 'harness'`,
};

export const isMentioned = (db: Database, session: Session, text: string, by: keyof typeof MENTIONED_BY): boolean =>
  db.value(MENTIONED_BY[by], session.pk, text) !== undefined;

/** The session's first message that holds a text, if any does. */
export const firstMention = (db: Database, session: Session, text: string): { isToolOutput: 0 | 1 } | undefined =>
  db.get(`SELECT ${IS_TOOL_OUTPUT} AS isToolOutput ${MENTIONS} ORDER BY pk LIMIT 1`, session.pk, text);
