import type { Database } from './database.js';
import type { IncomingMessage } from './messages/types.js';

// Agents keep a prompt in their file after the person has taken it back. Some write a record that says so. In others
// the file is a tree, and the next prompt simply has the same parent as the one that it replaces.

/** The pk of the first prompt that a new message takes back, if it takes back any. */
function firstTakenBack(
  db: Database,
  session: number,
  { parents, rewinds, timestamp }: IncomingMessage,
): number | undefined {
  if (parents) {
    const sql =
      'SELECT min(message) FROM prompt_parents WHERE session = ? AND parent IN (SELECT value FROM json_each(?))';
    return db.value<number | null>(sql, session, JSON.stringify(parents)) ?? undefined;
  }
  if (!rewinds) return undefined;
  if ('message' in rewinds)
    return db.value('SELECT pk FROM messages WHERE session = ? AND id = ?', session, rewinds.message);
  // An answer to the agent's question has a "#" in its id, and starts no turn.
  const sql = `SELECT min(pk) FROM (
    SELECT pk FROM messages WHERE session = ? AND origin = 'human' AND NOT rewound AND NOT instr(id, '#') AND timestamp <= ?
    ORDER BY pk DESC LIMIT ?)`;
  return db.value<number | null>(sql, session, timestamp ?? '~', rewinds.turns) ?? undefined;
}

/** Marks what a message that was just stored as `pk` takes back. Call it inside the same transaction. */
export function applyRewind(db: Database, session: number, pk: number, message: IncomingMessage): void {
  const from = firstTakenBack(db, session, message);
  // The time is compared too: in a session that an earlier version stored, a rewind is added after the messages that
  // followed it, and must not take those back.
  if (from !== undefined)
    db.run(
      `UPDATE messages SET rewound = 1 WHERE session = ? AND pk >= ? AND pk < ? AND timestamp <= ?
         AND role = 'user' AND origin IN ('human', 'assistant')`,
      session,
      from,
      pk,
      message.timestamp ?? '~',
    );
  for (const parent of message.parents ?? [])
    db.run('INSERT OR REPLACE INTO prompt_parents VALUES (?, ?, ?)', session, parent, pk);
}
