import { existsSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { KnownFile } from '../notes/catalog.js';
import type { Draft } from '../notes/draft.js';
import { scopeFolder, summaryPath } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import { reindexMoved } from '../search/lexical/rebuild.js';
import type { Database } from '../storage/database.js';
import { reassignProjectRows } from '../storage/project-rows.js';
import { projectHasSessions } from '../storage/sessions/projects.js';
import { makeFolder } from '../util/files.js';
import { digest } from '../util/ids.js';
import { conflictPathOf, mergeTombstone } from './merge.js';
import { isObstructed } from './obstructions.js';

// The steps that move all of a project's data to another id. Sync and `projects merge` both use them.

const REINDEX_KEY = 'sync reindex';

/**
 * If the other project has a different file of that name, a note or hand-written page gets a new name, a tombstone is
 * merged, and a generated page is dropped.
 */
export function moveFile(
  store: MemoryStore,
  draft: Draft,
  { path, content, note, page }: KnownFile,
  project: string,
): void {
  let target = path.replace(/^projects\/[^/]+/, () => scopeFolder({ project, subagent: null }));
  const existing = draft.content(target);
  const collides = existing !== null && existing !== content;
  if (collides && note) target = target.replace(/(?=\.\w+$)/, `-${digest(content, 6)}`);
  if (collides && page?.handWritten) target = conflictPathOf(target, content);
  if (isObstructed(store, path) || isObstructed(store, target)) return;
  const details = note && { memory: note.id, ...(existing !== content && { op: 'move' as const }) };
  draft.write(path, null, path, details);
  const isTombstone = !note && !page;
  if (isTombstone) draft.write(target, mergeTombstone([existing, content]), path);
  else if (draft.content(target) === null) draft.write(target, content, path, details);
}

/** Does nothing for a summary that has moved already. */
export function moveSummaries({ root }: MemoryStore, sessions: string[], from: string, to: string): void {
  for (const session of sessions) {
    const source = join(root, summaryPath(from, session));
    const target = join(root, summaryPath(to, session));
    if (!existsSync(source)) continue;
    makeFolder(dirname(target));
    renameSync(source, target);
  }
}

/** Call it in a transaction, and `reindexIfDue` after it. */
export function moveRows(db: Database, from: string, to: string): void {
  if (projectHasSessions(db, from)) markForReindex(db);
  reassignProjectRows(db, from, to);
}

export const markForReindex = (db: Database): void => db.setState(REINDEX_KEY, 'due');

/** The search index stores each message's project, so sessions that have moved are indexed again. */
export async function reindexIfDue(db: Database): Promise<void> {
  if (db.state(REINDEX_KEY) !== 'due') return;
  await reindexMoved(db);
  db.setState(REINDEX_KEY, 'done');
}
