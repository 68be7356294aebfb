import { takeMessages } from '../../util/heap.js';
import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';
import type { Origin } from './types.js';

// What a session's summary is made from.

const OPENING_CHARS = 4000;

/** How the first or the last messages of one origin begin, from that end of the session inwards. */
export function messageOpenings(
  db: Database,
  session: Session,
  origin: Origin,
  end: 'first' | 'last',
  limit: number,
): string[] {
  const sql = `SELECT substr(text, 1, ${OPENING_CHARS}) AS text FROM messages
    WHERE session = ? AND origin = ? AND NOT (copied OR rewound) ORDER BY pk ${end === 'first' ? 'ASC' : 'DESC'} LIMIT ?`;
  return db.all<{ text: string }>(sql, session.pk, origin, limit).map(({ text }) => text);
}

// SQLite uses the indexes messages_editing and messages_planning only while these conditions are theirs, word for word.

/** The text of the last tool calls that may have changed a file, newest first. */
export function lastEditingCalls(db: Database, session: Session): string[] {
  const calls = db.iterate<{ text: string }>(
    `SELECT text FROM messages WHERE session = ? AND role = 'assistant' AND origin = 'tool'
     AND (text LIKE '[call %edit%' OR text LIKE '[call write%' OR text LIKE '[call apply_patch%') ORDER BY pk DESC LIMIT 50`,
    session.pk,
  );
  return takeMessages(calls).map(({ text }) => text);
}

/** The text of the last tool calls that may hold a to-do list, newest first. */
export function lastPlanningCalls(db: Database, session: Session): string[] {
  const calls = db.iterate<{ text: string }>(
    `SELECT text FROM messages WHERE session = ? AND role = 'assistant' AND origin = 'tool'
     AND (instr(text, char(10) || 'todos: [') OR instr(text, char(10) || 'plan: [')) ORDER BY pk DESC LIMIT 5`,
    session.pk,
  );
  return takeMessages(calls).map(({ text }) => text);
}
