import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Home } from '../../src/config/home.js';
import { scopeFolder, summaryPath } from '../../src/notes/layout.js';
import { readVersion } from '../../src/notes/note-versions.js';
import { openDatabase } from '../../src/storage/database.js';
import { inspect, withConnection } from '../../src/storage/sqlite.js';

interface Edit {
  session: string;
  path: string;
  after: string | null;
}

const NOTE_EDITS = `SELECT source AS session, path, after FROM edits JOIN changes ON changes.pk = edits.change
  WHERE memory IS NOT NULL ORDER BY edits.pk`;

function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** By path: each note as these sessions left it. What a dream or any other session did to it is left out. */
function notesAfter(learned: Home, sessions: Set<string>): Map<string, string | null> {
  const edits = inspect(learned.database, (sqlite) => sqlite.prepare<[], Edit>(NOTE_EDITS).all());
  const known = edits.filter(
    ({ session, after }) =>
      sessions.has(session) && (!after || readVersion(after).evidence.every((item) => sessions.has(item.session))),
  );
  return new Map(known.map(({ path, after }) => [path, after]));
}

/** Fills an empty home with the notes and task records that `sessions` gave another, and makes `cwd` the project's folder. */
export function fillWithPast(home: Home, learned: Home, project: string, cwd: string, sessions: Set<string>): void {
  const projectFile = join(home.memory, scopeFolder({ project, subagent: null }), 'project.json');
  write(projectFile, JSON.stringify({ remote: null, folders: [cwd] }));
  for (const [path, content] of notesAfter(learned, sessions)) if (content) write(join(home.memory, path), content);
  for (const session of sessions) {
    const path = summaryPath(project, session);
    if (existsSync(join(learned.memory, path))) cpSync(join(learned.memory, path), join(home.memory, path));
  }

  const sql = 'SELECT * FROM sessions WHERE id IN (SELECT value FROM json_each(?))';
  const rows = inspect(learned.database, (sqlite) =>
    sqlite.prepare<[string], object>(sql).all(JSON.stringify([...sessions])),
  );
  openDatabase(home.database).close();
  withConnection(home.database, (sqlite) => {
    for (const row of rows) {
      const columns = Object.keys(row);
      sqlite.prepare(`INSERT INTO sessions (${columns}) VALUES (${columns.map((name) => `@${name}`)})`).run(row);
    }
  });
}
