import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rulesExtractor } from '../../src/learn/extractors/rules/index.js';
import { ExtractionScheduler } from '../../src/learn/scheduler.js';
import { MemoryStore } from '../../src/notes/store.js';
import { openDatabase } from '../../src/storage/database.js';
import { addMessages } from '../../src/storage/messages/insert.js';
import { saveSession } from '../../src/storage/sessions/sessions.js';
import { BulkWork } from '../../src/util/bulk-work.js';
import { HOUR, iso } from '../../src/util/time.js';
import { tempFolder } from '../support/daemon.js';

/** A scheduler with the rules and no model. `rounds` lists the size of each round, and `bulk` each start and end. */
function schedulerWithRules() {
  const folder = tempFolder();
  mkdirSync(join(folder, 'memory'));
  const db = openDatabase(join(folder, 'dreamd.db'));
  const store = new MemoryStore(db, join(folder, 'memory'), Date.now);
  const rounds = [];
  const bulk = [];
  const bulkWork = new BulkWork();
  bulkWork.onChange = () => bulk.push(bulkWork.isRunning);
  const extract = async (input) => {
    const extraction = await rulesExtractor.extract(input);
    rounds.push(extraction.messages.length);
    return extraction;
  };
  const scheduler = new ExtractionScheduler({
    store,
    model: { isOn: false },
    embeddings: { isOn: false },
    bulkWork,
    extractor: () => ({ name: 'rules', extract }),
    settings: { 'extract.idle': HOUR, 'extract.maxWait': HOUR },
    clock: Date.now,
    log: console,
  });
  onTestFinished(async () => {
    await scheduler.stop();
    db.close();
  });

  function post(id, messages) {
    const now = iso(Date.now());
    const fields = { id, project: 'shop', subagent: null, agent: null, format: 'dreamd', scripted: 0, learn: 1 };
    const numbered = messages.map((message, line) => ({ id: `m${line}`, line, ...message }));
    db.transaction(() => {
      const session = saveSession(db, fields, now);
      const added = addMessages(db, session, numbered, now, () => undefined);
      scheduler.onStored(session, added, false);
    });
  }
  const bodies = () => store.catalog.notes().map(({ body }) => body);
  return { scheduler, post, bodies, rounds, bulk };
}

const typed = (text) => ({ role: 'user', origin: 'human', text });
const replies = (count, text = 'Done.') => Array(count).fill({ role: 'assistant', origin: 'assistant', text });

test.each([
  ['2,000 messages', replies(2000), []],
  ['a long reply', replies(1, 'Done. '.repeat(5000)), []],
  ['2,001 messages', replies(2001), [true, false]],
  ['much typed text', [typed('have a look. '.repeat(1500))], [true, false]],
])('only a large run counts as bulk work: %s', async (_, messages, expected) => {
  const { scheduler, post, bulk } = schedulerWithRules();
  post('s', messages);
  await scheduler.extract('s');
  await scheduler.extract('s');
  expect(bulk).toEqual(expected);
});

test('a session start waits for the small sessions, and the large ones are read after it', async () => {
  const { scheduler, post, bodies } = schedulerWithRules();
  post('large', [typed('never force push'), ...replies(2000)]);
  post('small', [typed('always use pnpm')]);
  await scheduler.extractBeforeSessionStart(() => true);
  expect(bodies()).toEqual(['always use pnpm']);
  await expect.poll(() => bodies().sort()).toEqual(['always use pnpm', 'never force push']);
});

test('rounds grow in a long session, and every message is read once', async () => {
  const { scheduler, post, bodies, rounds } = schedulerWithRules();
  post('s', [...replies(5999), typed('always use pnpm')]);
  expect((await scheduler.extract('s')).read).toBe(6000);
  expect(rounds.slice(19, 23)).toEqual([200, 200, 210, 221]);
  expect(bodies()).toEqual(['always use pnpm']);
});
