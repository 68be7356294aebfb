import type { Database } from '../../storage/database.js';
import { firstTurn, lastTurn } from '../../storage/search-index/keys.js';
import { addTurns, type Indexable, removeFromIndex, scopeMark } from '../../storage/search-index/write.js';
import { HAS_STEMMED_SCRIPT } from '../../text/search-stems.js';
import { takeMessages } from '../../util/heap.js';
import { yieldToEventLoop } from '../../util/time.js';

const SLICE_MESSAGES = 100;

/** Replaces the turns of one session, either its tool output or the rest, a slice at a time. */
async function rebuildTurns(db: Database, session: number, isTool: boolean): Promise<number> {
  const first = firstTurn(session, isTool);
  let [done, after] = [0, 0];
  do {
    const rows = db.iterate<Indexable>(
      `SELECT m.*, s.project FROM messages m JOIN sessions s ON s.pk = m.session
       WHERE m.session = ? AND m.pk > ? AND origin != 'harness' AND (origin = 'tool') = ? AND m.text != ''
       ORDER BY m.pk LIMIT ?`,
      ...[session, after, Number(isTool), SLICE_MESSAGES],
    );
    const messages = takeMessages(rows);
    const isLast = messages.length === 0;
    db.transaction(() => {
      removeFromIndex(db, first + done, isLast ? lastTurn(session, isTool) : first + done + messages.length - 1);
      addTurns(db, messages, first + done);
    });
    done += messages.length;
    await yieldToEventLoop();
    after = isLast ? 0 : (messages.at(-1)?.pk ?? 0);
    // The session may have been erased in the meantime, and its number given to another.
  } while (db.value('SELECT 1 FROM messages WHERE pk = ?', after));
  return done;
}

/**
 * Indexes every message again, and returns how many. Turns are replaced in place, so that searches go on, and a
 * crash in the middle loses nothing.
 */
export async function rebuildIndex(db: Database): Promise<number> {
  let indexed = 0;
  for (const { pk } of db.all<{ pk: number }>('SELECT pk FROM sessions')) {
    for (const isTool of [false, true]) indexed += await rebuildTurns(db, pk, isTool);
  }
  db.transaction(() => {
    db.run('DELETE FROM speakers');
    db.run('INSERT INTO speakers SELECT scope, speaker, count(*), sum(length) FROM turns GROUP BY scope, speaker');
  });
  return indexed;
}

/** Indexes again only the sessions that have moved to another project since they were indexed. */
export async function reindexMoved(db: Database): Promise<void> {
  const sql = 'SELECT 1 FROM turns WHERE turn BETWEEN ? AND ? AND scope != ?';
  for (const { pk, project } of db.all<{ pk: number; project: string | null }>('SELECT pk, project FROM sessions')) {
    for (const isTool of [false, true])
      if (db.value(sql, firstTurn(pk, isTool), lastTurn(pk, isTool), scopeMark(project)))
        await rebuildTurns(db, pk, isTool);
  }
}

/** The last session whose terms are known to be today's, or `done`. A change to the terms takes a new key. */
const UPGRADED_UP_TO = 'stemmedUpTo';

const sessionAfter = (db: Database, pk: number): number | undefined =>
  db.value('SELECT min(pk) FROM sessions WHERE pk > ?', pk);

const hasStemmedScript = (db: Database, session: number): boolean =>
  db.value('SELECT 1 FROM messages WHERE session = :session AND (text GLOB :letters OR speaker GLOB :letters)', {
    session,
    letters: HAS_STEMMED_SCRIPT,
  }) !== undefined;

/** Indexes again the sessions whose words an earlier version left unstemmed. After a stop it goes on where it was. */
export async function upgradeIndex(db: Database, stopping: AbortSignal): Promise<void> {
  const reached = db.state(UPGRADED_UP_TO) ?? '0';
  if (reached === 'done') return;
  for (let session = sessionAfter(db, Number(reached)); session !== undefined; session = sessionAfter(db, session)) {
    if (hasStemmedScript(db, session)) {
      for (const isTool of [false, true]) await rebuildTurns(db, session, isTool);
      db.setState(UPGRADED_UP_TO, String(session));
    }
    await yieldToEventLoop();
    if (stopping.aborted) return;
  }
  db.setState(UPGRADED_UP_TO, 'done');
}
