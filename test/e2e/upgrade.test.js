import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { cli, daemon, filesUnder, ROOT, write } from '../support/daemon.js';
import { FIXTURES, fixtureHome } from '../support/fixtures.js';
import { claudeFile } from '../support/transcripts.js';

const NEWEST = readdirSync(join(ROOT, 'migrations')).length;
const UNHURRIED = { DREAMD_EXTRACT_IDLE: '99999d', DREAMD_EXTRACT_MAX_WAIT: '99999d' };

function inDatabase(path, work) {
  const db = new Sqlite(path);
  try {
    return work(db);
  } finally {
    db.close();
  }
}
const schemaOf = (path) => inDatabase(path, (db) => db.pragma('user_version', { simple: true }));

describe.each(readdirSync(FIXTURES))('the home of %s', (name) => {
  const answers = readFileSync(join(FIXTURES, name, 'answers.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map(JSON.parse);

  test('opens whole: it answers as it did, and no note is rewritten', async () => {
    const d = await daemon({ home: fixtureHome(name), env: UNHURRIED });
    for (const [path, answer] of answers) {
      expect(answer.items).not.toEqual([]);
      expect([path, (await d.send('GET', path)).body]).toMatchObject([path, answer]);
    }
    expect(d.memoryFiles()).toEqual(filesUnder(join(FIXTURES, name, 'home/memory')));
    for (const q of ['lighthouse', '推送'])
      expect((await d.get('/v1/search', { q, in: 'transcripts' })).hits[0].text).toContain(q);
    await d.stop();
    expect(inDatabase(d.path('dreamd.db'), (db) => db.pragma('integrity_check', { simple: true }))).toBe('ok');
    expect(schemaOf(d.path('dreamd.db'))).toBe(NEWEST);
  });

  test('its merges name the note that stayed', async () => {
    const d = await daemon({ home: fixtureHome(name), env: UNHURRIED });
    const merges = (await d.all('/v1/changes')).flatMap(({ edits }) => edits.filter(({ op }) => op === 'merge'));
    expect(merges).toMatchObject([{ successor: { text: expect.stringMatching(/^never force push/i) } }]);
  });

  test('carries on: its job, proposal, undo and tombstones all work', async () => {
    const d = await daemon({ home: fixtureHome(name), env: UNHURRIED });
    const [proposed] = await d.all('/v1/dreams');
    const [edited] = (await d.all('/v1/changes')).filter(({ edits }) => edits[0]?.after?.includes('Dublin'));
    await d.post(`/v1/changes/${edited.id}/revert`);
    expect((await d.post(`/v1/dreams/${proposed.id}/apply`)).outcome).toBe('applied');
    expect((await d.extract('waiting')).kept).toHaveLength(1);
    expect(await d.bodies()).toContain('Staging is in Frankfurt');
    expect((await d.post('/v1/transcripts', claudeFile('claude', ['always use pnpm']))).added).toBe(0);
    expect((await d.type('an erased message', { session: 'erased' })).added).toBe(0);
    expect((await d.teach('always squash commits', { at: '2020-01-01T00:00:00Z' })).kept).toEqual([]);
  });
});

describe('a migration', () => {
  test('backs up first, and restore brings that copy back without touching a note', async () => {
    const d = await daemon({ home: fixtureHome('schema-4'), env: UNHURRIED });
    await d.remember('written after the upgrade');
    const bodies = await d.bodies();
    await d.stop();
    expect(readdirSync(d.path('backups'))).toEqual(['schema-4.db']);
    expect((await cli(d.home, ['restore', d.path('backups/schema-4.db')])).code).toBe(0);
    expect(schemaOf(d.path('dreamd.db'))).toBe(4);
    expect(await (await daemon({ home: d.home, env: UNHURRIED })).bodies()).toEqual(bodies);
  });

  test.each([
    ['its backup cannot be written', (home) => write(join(home, 'backups'), 'a file in the way')],
    [
      'a late step fails',
      (home) => inDatabase(join(home, 'dreamd.db'), (db) => db.exec('CREATE TABLE expired_sessions (x)')),
    ],
  ])('changes nothing if %s', async (_, obstruct) => {
    const home = fixtureHome('schema-4');
    obstruct(home);
    const bytes = readFileSync(join(home, 'dreamd.db'));
    await expect(daemon({ home })).rejects.toThrow('still at schema 4');
    expect(readFileSync(join(home, 'dreamd.db')).equals(bytes)).toBe(true);
  });
});
