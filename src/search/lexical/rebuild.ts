import type { Database } from '../../storage/database.js';
import { firstTurn, lastTurn } from '../../storage/search-index/keys.js';
import {
  hasStemmedScript,
  isIndexedUnderOtherProject,
  messageExists,
  messagesToIndex,
  sessionKeyAfter,
  sessionsToIndex,
} from '../../storage/search-index/rebuild.js';
import { recountSpeakers } from '../../storage/search-index/speakers.js';
import { addTurns, removeFromIndex } from '../../storage/search-index/write.js';
import { yieldToEventLoop } from '../../util/time.js';

const SLICE_MESSAGES = 100;

/** Replaces the turns of one session, either its tool output or the rest, a slice at a time. Returns how many it has. */
async function rebuildTurns(db: Database, session: number, isTool: boolean): Promise<number> {
  let indexed = 0;
  let after = 0;
  for (;;) {
    const messages = messagesToIndex(db, session, { isTool, after, limit: SLICE_MESSAGES });
    const lastMessage = messages.at(-1);
    const from = firstTurn(session, isTool) + indexed;
    // After the last message, any turns that are left over are removed.
    const to = lastMessage ? from + messages.length - 1 : lastTurn(session, isTool);
    db.transaction(() => {
      removeFromIndex(db, from, to);
      addTurns(db, messages, from);
    });
    indexed += messages.length;
    await yieldToEventLoop();
    // The session may have been erased in the meantime, and its number given to another.
    if (!lastMessage || !messageExists(db, lastMessage.pk)) return indexed;
    after = lastMessage.pk;
  }
}

/**
 * Indexes every message again, and returns how many. Turns are replaced in place, so that searches go on, and a
 * crash in the middle loses nothing.
 */
export async function rebuildIndex(db: Database): Promise<number> {
  let indexed = 0;
  for (const { pk } of sessionsToIndex(db)) {
    for (const isTool of [false, true]) indexed += await rebuildTurns(db, pk, isTool);
  }
  db.transaction(() => recountSpeakers(db));
  return indexed;
}

/** Indexes again only the sessions that have moved to another project since they were indexed. */
export async function reindexMoved(db: Database): Promise<void> {
  for (const session of sessionsToIndex(db)) {
    for (const isTool of [false, true])
      if (isIndexedUnderOtherProject(db, session, isTool)) await rebuildTurns(db, session.pk, isTool);
  }
}

/** The state key for the last session that has been upgraded, or `done`. Another change to the terms needs a new key. */
const UPGRADED_UP_TO = 'stemmedUpTo';

/** Indexes again the sessions whose words an earlier version left unstemmed. After a stop it goes on where it was. */
export async function upgradeIndex(db: Database, stopping: AbortSignal): Promise<void> {
  const reached = db.state(UPGRADED_UP_TO) ?? '0';
  if (reached === 'done') return;
  let session = sessionKeyAfter(db, Number(reached));
  while (session !== undefined) {
    if (hasStemmedScript(db, session)) {
      for (const isTool of [false, true]) await rebuildTurns(db, session, isTool);
      db.setState(UPGRADED_UP_TO, String(session));
    }
    await yieldToEventLoop();
    if (stopping.aborted) return;
    session = sessionKeyAfter(db, session);
  }
  db.setState(UPGRADED_UP_TO, 'done');
}
