import type { Database } from '../database.js';
import type { SessionScope } from '../sessions/dreams.js';
import { IS_SMALL } from './messages.js';
import type { Message } from './types.js';

/** What a person typed, or in a sub-agent's session what its parent agent asked. */
const IS_PROMPT = `(m.origin = 'human' OR (m.role = 'user' AND m.origin = 'assistant'))
  AND NOT (m.copied OR m.rewound) AND m.text != '' AND ${IS_SMALL}`;

/** Whether the scope has a prompt that extraction has read and no dream's model has. */
export const hasUndreamedPrompts = (db: Database, { project, subagent }: SessionScope): boolean =>
  db.value(
    `SELECT 1 FROM sessions s JOIN messages m ON m.session = s.pk AND m.pk > s.dreamedUpTo AND m.pk <= s.watermark
     WHERE s.project IS :project AND s.subagent IS :subagent AND s.learn AND NOT s.scripted AND ${IS_PROMPT}`,
    { project, subagent },
  ) !== undefined;

/** A session's prompts in a range of pks, oldest first. */
export const promptsBetween = (
  db: Database,
  range: { session: number; after: number; upTo: number; limit: number },
): Message[] =>
  db.all(
    `SELECT m.* FROM messages m WHERE session = :session AND pk > :after AND pk <= :upTo AND ${IS_PROMPT}
     ORDER BY pk LIMIT :limit`,
    range,
  );

/** The last thing that the person or the agent said before the message with this pk. */
export const lastSpokenBefore = (db: Database, session: number, pk: number): Message | undefined =>
  db.get(
    `SELECT * FROM messages WHERE session = ? AND pk < ? AND origin IN ('human', 'assistant') AND ${IS_SMALL}
     ORDER BY pk DESC LIMIT 1`,
    session,
    pk,
  );

/** Of these message pks, the last in each session. */
export const lastOfEachSession = (db: Database, messages: number[]): number[] =>
  db
    .all<{ last: number }>(
      'SELECT max(pk) AS last FROM messages WHERE pk IN (SELECT value FROM json_each(?)) GROUP BY session',
      JSON.stringify(messages),
    )
    .map(({ last }) => last);

/**
 * The pks of the newest messages that a person typed and extraction has read, newest first. Without a scope, they are
 * from every project. A scope includes its project's sub-agents.
 */
export const newestTypedPks = (db: Database, scope: Pick<SessionScope, 'project'> | null, limit: number): number[] =>
  db
    .all<{ pk: number }>(
      `SELECT m.pk FROM messages m INDEXED BY messages_typed_by_time CROSS JOIN sessions s ON s.pk = m.session
       WHERE m.origin = 'human' AND NOT (m.copied OR m.rewound) AND s.learn AND m.pk <= s.watermark
         AND (:all OR s.project IS :project)
       ORDER BY m.timestamp DESC, m.digest, m.pk LIMIT :limit`,
      { all: Number(scope === null), project: scope?.project ?? null, limit },
    )
    .map(({ pk }) => pk);

/** The message with this pk, unless its text is longer than `maxChars`. */
export const findShortMessage = (
  db: Database,
  pk: number,
  maxChars: number,
): (Message & { session: number }) | undefined =>
  db.get('SELECT * FROM messages WHERE pk = ? AND length(text) <= ?', pk, maxChars);
