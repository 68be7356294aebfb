import type { Database } from './database.js';

// The last known state of each file under memory/.

export interface FileRow {
  path: string;
  stamp: string | null;
  /** The parsed note as JSON, or null for a file that is no note. */
  note: string | null;
}

const PAGE_ROWS = 500;
const SCAN_CACHE_PAGES = 50;

/** Calls `visit` with every row. It may run queries of its own. */
export function forEachFile(db: Database, visit: (row: FileRow) => void): void {
  const rowsAfter = (pk: number): (FileRow & { pk: number })[] =>
    db.all(`SELECT pk, path, stamp, note FROM files WHERE pk > ? ORDER BY pk LIMIT ${PAGE_ROWS}`, pk);
  // These pages are read once. In SQLite's cache they would stay in memory beside what is made of them.
  const cacheSize = db.value<number>('PRAGMA cache_size');
  db.run(`PRAGMA cache_size = ${SCAN_CACHE_PAGES}`);
  for (let rows = rowsAfter(0); rows.length > 0; rows = rowsAfter(rows.at(-1)?.pk ?? 0)) rows.forEach(visit);
  db.run(`PRAGMA cache_size = ${cacheSize}`);
}

export const fileContent = (db: Database, path: string): string | undefined =>
  db.value('SELECT content FROM files WHERE path = ?', path);

export function saveFile(db: Database, file: FileRow & { content: string }): void {
  db.run(
    `INSERT INTO files (path, content, stamp, note) VALUES (:path, :content, :stamp, :note)
     ON CONFLICT (path) DO UPDATE SET content = :content, stamp = :stamp, note = :note`,
    { ...file },
  );
}

export function saveFileStamp(db: Database, path: string, stamp: string): void {
  db.run('UPDATE files SET stamp = ? WHERE path = ?', stamp, path);
}

export function deleteFile(db: Database, path: string): void {
  db.run('DELETE FROM files WHERE path = ?', path);
}

/** The files that later changesets than this one have touched, as they are now. */
export const filesChangedAfter = (db: Database, changeset: number): (FileRow & { exists: 0 | 1 })[] =>
  db.all(
    `SELECT touched.path, stamp, note, files.pk IS NOT NULL AS "exists"
     FROM (SELECT DISTINCT path FROM edits INDEXED BY edits_by_change WHERE change > ?) touched
     LEFT JOIN files USING (path)`,
    changeset,
  );
