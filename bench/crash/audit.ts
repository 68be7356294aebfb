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

/** What the kill cut into, read before anything has recovered. */
export const interruptedIn = (home: Home): Record<'changeset' | 'extraction' | 'dream' | 'erasure', number> =>
  inspect(home.database, (sqlite) =>
    sqlite
      .prepare(
        `SELECT EXISTS (SELECT 1 FROM changes WHERE NOT written) AS changeset,
           EXISTS (SELECT 1 FROM jobs WHERE leased) AS extraction,
           EXISTS (SELECT 1 FROM dreams WHERE status = 'running') AS dream,
           (SELECT value FROM state WHERE key = 'erasures') IS NOT (SELECT value FROM state WHERE key = 'erasures scrubbed')
             OR EXISTS (SELECT 1 FROM unfinished_erasures) AS erasure`,
      )
      .get(),
  ) as ReturnType<typeof interruptedIn>;
