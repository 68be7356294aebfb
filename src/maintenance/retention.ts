import { readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Home } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import type { MemoryStore } from '../notes/store.js';
import { removeSummary } from '../notes/summary-file.js';
import { pruneMemoryVectors } from '../search/vector/memory-texts.js';
import type { Database } from '../storage/database.js';
import { firstTurn, lastTurn } from '../storage/search-index/keys.js';
import { removeFromIndex } from '../storage/search-index/write.js';
import type { Session } from '../storage/sessions.js';
import { digest } from '../util/ids.js';
import { type Clock, iso, yieldToEventLoop } from '../util/time.js';
import { filesAt } from './backup-folder.js';
import { Citations } from './citations.js';

export interface RetentionParts {
  db: Database;
  home: Home;
  store: MemoryStore;
  settings: Settings;
  clock: Clock;
}

export interface Expired {
  messages: number;
  toolResults: number;
}

const SLICE_MESSAGES = 100;

/** Age counts from arrival, so that an import of old history gets its full time. What is still unread stays. */
const EXPIRED = `SELECT * FROM sessions s WHERE receivedAt < ? AND NOT (learn AND EXISTS (SELECT 1 FROM jobs WHERE session = s.pk))`;

/** Empties the next messages that are not cited, and returns their pks. */
function emptySlice(db: Database, session: Session, cited: string[], after: number): number[] {
  const pks = db
    .all<{ pk: number }>(
      `SELECT pk FROM messages WHERE session = ? AND pk > ? AND text != ''
       AND id NOT IN (SELECT value FROM json_each(?)) ORDER BY pk LIMIT ?`,
      ...[session.pk, after, JSON.stringify(cited), SLICE_MESSAGES],
    )
    .map(({ pk }) => pk);
  const among = 'IN (SELECT value FROM json_each(?))';
  const turns = db.all<{ turn: number }>(
    `SELECT turn FROM turns WHERE turn BETWEEN ? AND ? AND message ${among}`,
    ...[firstTurn(session.pk, false), lastTurn(session.pk, true), JSON.stringify(pks)],
  );
  for (const { turn } of turns) removeFromIndex(db, turn, turn);
  db.run(`UPDATE messages SET text = '', speaker = NULL WHERE pk ${among}`, JSON.stringify(pks));
  return pks;
}

/** What was written from a transcript goes with it. */
function finish(store: MemoryStore, session: Session, mark: string): void {
  const { db } = store;
  removeSummary(store, session);
  db.transaction(() => {
    for (const table of ['fit_notes', 'fit_compactions']) db.run(`DELETE FROM ${table} WHERE session = ?`, session.pk);
    db.run('INSERT OR REPLACE INTO expired_sessions VALUES (?, ?)', session.pk, mark);
  });
}

async function expireTranscripts({ db, store }: RetentionParts, cutoff: string, signal: AbortSignal): Promise<number> {
  const citations = new Citations(store, cutoff);
  // A dream may be about to cite anything that it has read.
  const mustWait = (): boolean => signal.aborted || db.value("SELECT 1 FROM dreams WHERE status = 'running'") === 1;
  let count = 0;
  for (const { id } of db.all<Session>(EXPIRED, cutoff)) {
    for (let after: number | undefined = 0; after !== undefined; await yieldToEventLoop()) {
      const cited = await citations.in(id);
      if (mustWait()) return count;
      // It may have gone on, or been erased, since the last slice.
      const session = db.get<Session>(`${EXPIRED} AND id = ?`, cutoff, id);
      const mark = digest(JSON.stringify([session?.total, cited]));
      if (!session || db.value('SELECT 1 FROM expired_sessions WHERE session = ? AND mark = ?', session.pk, mark))
        break;
      const from: number = after;
      const emptied: number[] = db.transaction(() => emptySlice(db, session, cited, from));
      count += emptied.length;
      after = emptied.at(-1);
      if (after !== undefined) continue;
      finish(store, session, mark);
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
export async function expire(parts: RetentionParts, signal: AbortSignal): Promise<Expired> {
  const { home, settings, clock } = parts;
  const [transcripts, toolResults] = [settings['retention.transcripts'], settings['retention.toolResults']];
  const cutoff = (lifetime: number): number => Math.max(0, clock() - lifetime);
  const expired = { messages: 0, toolResults: 0 };
  if (transcripts !== null) {
    expired.messages = await expireTranscripts(parts, iso(cutoff(transcripts)), signal);
    pruneMemoryVectors(parts.store);
    // The copy from before a migration holds transcripts too.
    await expireFiles(home.backups, cutoff(transcripts), signal);
  }
  if (toolResults !== null) expired.toolResults = await expireFiles(home.toolResults, cutoff(toolResults), signal);
  return expired;
}
