import { readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Home } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import type { MemoryStore } from '../notes/store.js';
import { removeSummary } from '../notes/summary-file.js';
import { pruneMemoryVectors } from '../search/vector/memory-texts.js';
import type { Database } from '../storage/database.js';
import { countDreams } from '../storage/dreams.js';
import {
  deleteCompactionTexts,
  emptyMessages,
  findSessionOlderThan,
  markExpired,
  messagesWithText,
  sessionsOlderThan,
  wasExpired,
} from '../storage/expired-sessions.js';
import type { Session } from '../storage/sessions/sessions.js';
import { digest } from '../util/ids.js';
import { type Clock, iso, yieldToEventLoop } from '../util/time.js';
import { filesAt } from './backup-folder.js';
import { Citations } from './citations.js';

export interface RetentionDependencies {
  db: Database;
  home: Home;
  store: MemoryStore;
  settings: Pick<Settings, 'retention.transcripts' | 'retention.toolResults'>;
  clock: Clock;
}

export interface Expired {
  messages: number;
  toolResults: number;
}

const SLICE_MESSAGES = 100;

/** Empties the next messages after the pk `after` that are not cited, and returns their pks. */
function emptySlice(db: Database, session: Session, cited: string[], after: number): number[] {
  return db.transaction(() => {
    const pks = messagesWithText(db, session, { after, except: cited, limit: SLICE_MESSAGES });
    emptyMessages(db, session, pks);
    return pks;
  });
}

/** What was written from a transcript goes with it. */
function finishSession(store: MemoryStore, session: Session, fingerprint: string): void {
  const { db } = store;
  removeSummary(store, session);
  db.transaction(() => {
    deleteCompactionTexts(db, session);
    markExpired(db, session, fingerprint);
  });
}

/** Returns how many messages it emptied. It yields after each slice, so that other writes need not wait. */
async function expireTranscripts(store: MemoryStore, cutoff: string, signal: AbortSignal): Promise<number> {
  const { db } = store;
  const citations = new Citations(store, cutoff);
  // A dream may be about to cite anything that it has read.
  const mustWait = (): boolean => signal.aborted || countDreams(db, 'running') > 0;
  let count = 0;
  for (const { id } of sessionsOlderThan(db, cutoff)) {
    let after: number | undefined = 0;
    while (after !== undefined) {
      const cited = await citations.citedIn(id);
      if (mustWait()) return count;
      // The session may have got new messages, or been erased, since the last slice.
      const session = findSessionOlderThan(db, cutoff, id);
      if (!session) break;
      const fingerprint = digest(JSON.stringify([session.total, cited]));
      if (wasExpired(db, session, fingerprint)) break;

      const emptied = emptySlice(db, session, cited, after);
      count += emptied.length;
      after = emptied.at(-1);
      if (after === undefined) finishSession(store, session, fingerprint);
      await yieldToEventLoop();
    }
  }
  return count;
}

/** Removes the files that were last written before `cutoff`, and the folders that this leaves empty. */
async function expireFiles(root: string, cutoff: number, signal: AbortSignal): Promise<number> {
  let count = 0;
  for (const path of filesAt(root, '.').map((name) => join(root, name))) {
    if (signal.aborted) break;
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? cutoff) >= cutoff) continue;
    rmSync(path);
    if (dirname(path) !== root && readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
    count++;
    await yieldToEventLoop();
  }
  return count;
}

/** Applies the two `retention` settings, a slice at a time. */
export async function expire(
  { home, store, settings, clock }: RetentionDependencies,
  signal: AbortSignal,
): Promise<Expired> {
  const transcripts = settings['retention.transcripts'];
  const toolResults = settings['retention.toolResults'];
  const cutoff = (lifetime: number): number => Math.max(0, clock() - lifetime);
  const expired = { messages: 0, toolResults: 0 };
  if (transcripts !== null) {
    expired.messages = await expireTranscripts(store, iso(cutoff(transcripts)), signal);
    pruneMemoryVectors(store);
    // The copy from before a migration holds transcripts too.
    await expireFiles(home.backups, cutoff(transcripts), signal);
  }
  if (toolResults !== null) expired.toolResults = await expireFiles(home.toolResults, cutoff(toolResults), signal);
  return expired;
}
