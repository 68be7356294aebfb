import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import type { Home } from '../../src/config/home.js';
import { filesAt } from '../../src/maintenance/backup-folder.js';
import { placeOf } from '../../src/notes/layout.js';
import { damageIn, inspect } from '../../src/storage/sqlite.js';
import { readText } from '../../src/util/files.js';

/** Each query lists the rows that break a rule. */
const RULES = {
  'a file was taken for a hand edit, though nobody made one': "SELECT id FROM changes WHERE cause = 'hand-edit'",
  'a changeset is unfinished': 'SELECT id FROM changes WHERE NOT written',
  'an erasure is unfinished': 'SELECT id FROM unfinished_erasures',
  'a changeset has no edits': 'SELECT id FROM changes WHERE pk NOT IN (SELECT change FROM edits)',
  'the journal and the catalog differ': `SELECT path FROM edits LEFT JOIN files USING (path)
    WHERE edits.pk IN (SELECT max(pk) FROM edits GROUP BY path) AND NOT purged AND after IS NOT content`,
  'a session has lost messages':
    'SELECT id FROM sessions s WHERE total != (SELECT count(*) FROM messages WHERE session = s.pk)',
  'a message is not in the search index': 'SELECT id FROM messages WHERE pk NOT IN (SELECT message FROM turns)',
  'unread messages have no job': `SELECT s.id FROM sessions s JOIN messages m ON m.session = s.pk
    WHERE m.pk > watermark AND s.pk NOT IN (SELECT session FROM jobs)`,
  'a row points to nothing': 'SELECT "table" FROM pragma_foreign_key_check',
};

function filesThatDiffer(home: Home, sqlite: Sqlite.Database): string[] {
  const known = new Map(sqlite.prepare('SELECT path, content FROM files').raw().all() as [string, string][]);
  const onDisk = filesAt(home.memory, '.')
    .map((path) => path.slice('./'.length))
    .filter((path) => (placeOf(path)?.kind ?? 'index') !== 'index');
  return [...new Set([...known.keys(), ...onDisk])].filter(
    (path) => readText(join(home.memory, path)) !== (known.get(path) ?? null),
  );
}

/** Checks a home whose daemon has recovered and is at rest. */
export const audit = (home: Home): string[] =>
  inspect(home.database, (sqlite) => [
    ...[damageIn(sqlite) ?? []].flat().map((damage) => `the integrity check fails: ${damage}`),
    ...Object.entries(RULES).flatMap(([rule, sql]) =>
      sqlite
        .prepare(sql)
        .pluck()
        .all()
        .map((row) => `${rule}: ${row}`),
    ),
    ...filesThatDiffer(home, sqlite).map((path) => `a changeset is half applied: ${path}`),
  ]);

const SCRUB_IS_OWED = `(SELECT value FROM state WHERE key = 'erasures') IS NOT (SELECT value FROM state WHERE key = 'erasures scrubbed')`;
const MESSAGES_ARE_CLEAN = `(SELECT value FROM state WHERE key = 'erasures') IS (SELECT value FROM state WHERE key = 'erasures with clean messages')`;

/** Each condition holds while that work is under way. */
const WORK = {
  changeset: 'EXISTS (SELECT 1 FROM changes WHERE NOT written)',
  extraction: 'EXISTS (SELECT 1 FROM jobs WHERE leased)',
  dream: "EXISTS (SELECT 1 FROM dreams WHERE status = 'running')",
  'purge of a note': "EXISTS (SELECT 1 FROM unfinished_erasures WHERE kind = 'note')",
  'erasure of a session': "EXISTS (SELECT 1 FROM unfinished_erasures WHERE kind = 'session')",
  // It also holds for the short time between a full rewrite and the end of its scrub.
  'scrub of the tables of notes': `${SCRUB_IS_OWED} AND ${MESSAGES_ARE_CLEAN}`,
  'scrub of the whole database': `${SCRUB_IS_OWED} AND NOT ${MESSAGES_ARE_CLEAN}`,
};

export type Work = keyof typeof WORK;
export const KINDS_OF_WORK = Object.keys(WORK) as Work[];

/** What the daemon is in the middle of. After a kill, read it before anything has recovered. */
export function workUnderWay(home: Home): Work[] {
  const sql = `SELECT ${Object.values(WORK).join(', ')}`;
  const flags = inspect(home.database, (sqlite) => sqlite.prepare(sql).raw().get() as number[]);
  return KINDS_OF_WORK.filter((_, nth) => flags[nth]);
}
