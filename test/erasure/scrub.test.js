import { mkdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { homeOf } from '../../src/config/home.js';
import { tablesWithNoteText } from '../../src/erasure/derived-stores.js';
import { purgeNote } from '../../src/erasure/erase.js';
import { Scrub } from '../../src/erasure/scrub.js';
import { newNote } from '../../src/notes/note.js';
import { MemoryStore } from '../../src/notes/store.js';
import { openDatabase } from '../../src/storage/database.js';
import { inspect } from '../../src/storage/sqlite.js';
import { DAY } from '../../src/util/time.js';
import { daemon, filesUnder, newHome } from '../support/daemon.js';

const NOW = '2026-01-01T00:00:00.000Z';
const SHOP = { project: 'shop', subagent: null };

const holding = (folder, word) =>
  Object.entries(filesUnder(folder)).flatMap(([name, bytes]) => (bytes.includes(word) ? name : []));

/** Returns a function that tells how often the whole database has been rewritten since. VACUUM raises this number. */
function countVacuums(path) {
  const version = () => inspect(path, (sqlite) => sqlite.pragma('schema_version', { simple: true }));
  const first = version();
  return () => version() - first;
}

/** A home whose notes have been reworded and recalled many times, so that SQLite has moved their rows about. */
function churnedHome() {
  const home = homeOf({ DREAMD_HOME: newHome() });
  mkdirSync(home.memory, { recursive: true });
  const db = openDatabase(home.database);
  onTestFinished(() => db.close());
  const store = new MemoryStore(db, home.memory, () => Date.parse(NOW));
  const scrub = new Scrub({ db, home });
  scrub.start();

  const words = Array.from({ length: 40 }, (_, nth) => `quokka${nth}zilla`);
  const notes = words.map((word, nth) =>
    newNote(SHOP, word, NOW, { id: `note-${nth}`, path: `projects/shop/notes/note-${nth}.md` }),
  );
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 4, numRuns, unbiased: true });
  const length = fc.integer({ min: 1, max: 30 });
  for (const lengths of sample(fc.array(length, { minLength: words.length, maxLength: words.length }), 2)) {
    const draft = store.draft();
    for (const [nth, note] of notes.entries()) draft.put({ ...note, body: `${words[nth]} `.repeat(lengths[nth]) });
    store.commit(draft.edits(), { cause: 'api' });
  }
  db.transaction(() => {
    for (const [nth, count] of sample(fc.tuple(fc.nat(words.length - 1), length), 1500))
      db.run('INSERT OR REPLACE INTO recalls VALUES (?, ?)', notes[nth].id, `${words[nth]} `.repeat(count));
  });
  db.shrinkLog();
  const purge = (nth) => purgeNote(store, store.catalog.note(`note-${nth}`));
  // Half of the notes stay, and so do the pages that they share with the others.
  return { home, db, scrub, words: words.slice(0, 20), purge };
}

// This shows that the next test binds. If another SQLite lays its pages out otherwise, look for another seed.
test('with secure_delete alone, rows that were moved leave copies of purged notes', () => {
  const { home, db, words, purge } = churnedHome();
  const leaked = words.filter((word, nth) => {
    purge(nth);
    db.shrinkLog();
    return readFileSync(home.database, 'latin1').includes(word);
  });
  expect(leaked).not.toEqual([]);
});

test('after the scrub those notes are in no file, though the whole database was never rewritten', () => {
  const { home, scrub, words, purge } = churnedHome();
  const vacuums = countVacuums(home.database);
  for (const [nth, word] of words.entries()) {
    expect(holding(home.root, word)).toContain('dreamd.db');
    purge(nth);
    expect(scrub.run()).toBe(true);
    expect([word, holding(home.root, word)]).toEqual([word, []]);
  }
  expect(vacuums()).toBe(0);
});

test('the scrub keeps every row with its rowid, and leaves foreign keys on', () => {
  const { db, scrub, purge } = churnedHome();
  const rows = () => tablesWithNoteText().map((table) => db.all(`SELECT rowid AS kept, * FROM ${table} ORDER BY 1`));
  for (const nth of [0, 1]) {
    purge(nth);
    const before = rows();
    scrub.run();
    expect(rows()).toEqual(before);
    expect([db.value('PRAGMA foreign_keys'), db.value('PRAGMA integrity_check')]).toEqual([1, 'ok']);
  }
});

test('the scrub of a purge that a crash cut off is done by the next start', async () => {
  const { home, db, words, purge } = churnedHome();
  for (const nth of words.keys()) purge(nth);
  db.close();
  const leaks = () => words.flatMap((word) => holding(home.root, word));
  expect(leaks()).toContain('dreamd.db');
  const vacuums = countVacuums(home.database);
  const d = await daemon({ home: home.root });
  expect([leaks(), await d.warnings(), vacuums()]).toEqual([[], '', 0]);
});

test('a scrub that an earlier version owes is a full one, since it may have erased a session', async () => {
  const first = await daemon();
  await first.type('about quokkazilla', { session: 's' });
  await first.stop();
  // All that version 0.1.0 records of an erasure is the count.
  const db = openDatabase(first.path('dreamd.db'));
  for (const table of ['search', 'turns', 'speakers', 'sessions']) db.run(`DELETE FROM ${table}`);
  db.setState('erasures', '1');
  db.close();
  expect(holding(first.home, 'okkazill')).toEqual(['dreamd.db']);

  const d = await daemon({ home: first.home });
  expect([holding(d.home, 'okkazill'), await d.warnings()]).toEqual([[], '']);
});

test('a purge also removes what retention left of a message, and the next purge is a small one again', async () => {
  let ahead = 0;
  const d = await daemon({ env: { DREAMD_RETENTION_TRANSCRIPTS: '3d' }, clock: () => Date.now() + ahead });
  const vacuums = countVacuums(d.path('dreamd.db'));
  const purge = async (body) => d.delete(`/v1/memories/${(await d.remember(body)).id}?purge=true`);
  await d.type(['the vault code is quokkazilla', 'and now?'], { extract: false });
  await purge('something else');
  expect(vacuums()).toBe(0);

  ahead = 4 * DAY;
  await d.post('/v1/retention/run');
  expect((await purge('the vault code is quokkazilla')).quotedIn).toEqual([]);
  expect([holding(d.home, 'okkazill'), vacuums()]).toEqual([[], 1]);
  await purge('a third thing');
  expect(vacuums()).toBe(1);
});

test('a purge also removes what blanking left of a secret in a message', async () => {
  const d = await daemon();
  const said = ['try quokka7zilla9 on staging', 'the password is quokka7zilla9'];
  await d.type(said.slice(0, 1), { session: 's', extract: false });
  const { id } = await d.remember('staging takes quokka7zilla9');
  await d.type(said, { session: 's', extract: false });
  expect((await d.messages('s'))[0].text).not.toContain('quokka');
  await d.delete(`/v1/memories/${id}?purge=true`);
  expect(holding(d.home, 'kka7zill')).toEqual([]);
});
