import { STEMMED_SCRIPT_GLOB } from '../../text/search-stems.js';
import { takeMessages } from '../../util/heap.js';
import type { Database } from '../database.js';
import { firstTurn, lastTurn } from './keys.js';
import { type Indexable, scopeTag } from './write.js';

// What is read in order to index sessions again.

export interface SessionToIndex {
  pk: number;
  project: string | null;
}

export const sessionsToIndex = (db: Database): SessionToIndex[] => db.all('SELECT pk, project FROM sessions');

export const sessionKeyAfter = (db: Database, pk: number): number | undefined =>
  db.value('SELECT min(pk) FROM sessions WHERE pk > ?', pk);

/** A session's next messages after a pk: its tool output, or the rest. Fewer than `limit` if they are very long. */
export const messagesToIndex = (
  db: Database,
  session: number,
  { isTool, after, limit }: { isTool: boolean; after: number; limit: number },
): Indexable[] =>
  takeMessages(
    db.iterate<Indexable>(
      `SELECT m.*, s.project FROM messages m JOIN sessions s ON s.pk = m.session
       WHERE m.session = :session AND m.pk > :after AND origin != 'harness' AND (origin = 'tool') = :isTool AND m.text != ''
       ORDER BY m.pk LIMIT :limit`,
      { session, after, isTool: Number(isTool), limit },
    ),
  );

export const messageExists = (db: Database, pk: number): boolean =>
  db.value('SELECT 1 FROM messages WHERE pk = ?', pk) !== undefined;

export const isIndexedUnderOtherProject = (db: Database, { pk, project }: SessionToIndex, isTool: boolean): boolean =>
  db.value('SELECT 1 FROM turns WHERE turn BETWEEN :first AND :last AND scope != :scope', {
    first: firstTurn(pk, isTool),
    last: lastTurn(pk, isTool),
    scope: scopeTag(project),
  }) !== undefined;

/** Whether a session has letters of a script other than Latin that has a stemmer. */
export const hasStemmedScript = (db: Database, session: number): boolean =>
  db.value('SELECT 1 FROM messages WHERE session = :session AND (text GLOB :letters OR speaker GLOB :letters)', {
    session,
    letters: STEMMED_SCRIPT_GLOB,
  }) !== undefined;
