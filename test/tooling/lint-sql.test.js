import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, run, tempFolder, write } from '../support/daemon.js';

const REFUSED = [
  `const a = 'SELECT pk FROM sessions';`,
  `const b = \`UPDATE \${table} SET state = 1\`;`,
  `const c = 'select * from sessions';`,
  `const d = 'insert into state values (?, ?)';`,
  `const e = 'DELETE FROM jobs';`,
  `const f = \`backlog AND attempts < \${MOST}\`;`,
  `const g = 'session = ?';`,
  `const h = 'PRAGMA optimize';`,
  'db.run(text);',
  'this.store.db.all<Row>(text);',
  'parts.db?.value(text);',
  `import Sqlite from 'better-sqlite3';`,
  `await import('better-sqlite3');`,
];
const ACCEPTED = [
  `const a = 'Select one';`,
  `const b = 'Select a note from the list, where you can update or delete it.';`,
  `const c = ['DELETE', 'DELETE /v1/sessions/{id} erases it.'];`,
  `const d = 'Run "npm rebuild better-sqlite3".';`,
  '// A comment may say SELECT pk FROM sessions.',
  `db.transaction(() => db.setState('key', db.state('other')));`,
  'cache.get(key);',
];

async function lint(files) {
  const source = tempFolder();
  for (const [name, lines] of Object.entries(files)) write(join(source, name), lines.join('\n'));
  return run(process.execPath, ['--import', 'tsx', 'scripts/lint-sql.ts', source], { cwd: ROOT });
}

test('the linter refuses each kind of SQL outside storage/, and names its line', async () => {
  const { code, stderr } = await lint({ 'notes/storage/sample.ts': REFUSED });
  expect(code).toBe(1);
  expect([...stderr.matchAll(/sample\.ts:(\d+):/g)].map(([, line]) => REFUSED[line - 1])).toEqual(REFUSED);
});

test('it accepts prose anywhere, and SQL in storage/', async () => {
  const result = await lint({ 'notes/sample.ts': ACCEPTED, 'storage/sessions/sample.ts': REFUSED });
  expect(result).toMatchObject({ code: 0, stderr: '' });
});
