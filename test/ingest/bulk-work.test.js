import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { ingest } from '../../src/ingest/ingest.js';
import { KnownSecrets } from '../../src/ingest/known-secrets.js';
import { Posts } from '../../src/ingest/posts.js';
import { MemoryStore } from '../../src/notes/store.js';
import { Projects } from '../../src/projects/projects.js';
import { openDatabase } from '../../src/storage/database.js';
import { BulkWork } from '../../src/util/bulk-work.js';
import { tempFolder } from '../support/daemon.js';
import { claudeFile } from '../support/transcripts.js';

/** What happens, in order, while a body is ingested. */
async function eventsOf(body) {
  const folder = tempFolder();
  const db = openDatabase(join(folder, 'dreamd.db'));
  onTestFinished(() => db.close());
  const events = [];
  const bulkWork = new BulkWork();
  bulkWork.onChange = () => events.push(bulkWork.isRunning ? 'began' : 'ended');
  const dependencies = {
    db,
    store: new MemoryStore(db, join(folder, 'memory'), Date.now),
    projects: new Projects(join(folder, 'memory')),
    clock: Date.now,
    tempFolder: folder,
    posts: new Posts(),
    knownSecrets: new KnownSecrets(db, folder),
    bulkWork,
    onStored: (_session, _added, ended) => events.push(ended ? 'last batch' : 'batch'),
  };
  await ingest(dependencies, Readable.from([Buffer.from(body)]), { ended: true }).catch(({ code }) =>
    events.push(code),
  );
  return events;
}

const LONG = claudeFile('s', Array(13).fill('some words '.repeat(9000)));

test('a short transcript is one batch, and no bulk work', async () =>
  expect(await eventsOf(claudeFile('s', ['hello']))).toEqual(['last batch']));

test.each([
  ['plain', LONG],
  ['compressed', gzipSync(LONG)],
])('a long %s transcript is bulk work until its last batch is stored', async (_, body) =>
  expect(await eventsOf(body)).toEqual(['began', 'batch', 'batch', 'last batch', 'ended']),
);

test('bulk work ends when the transcript is refused', async () =>
  expect(await eventsOf('Dear diary\n'.repeat(200_000))).toEqual(['began', 'ended', 'unknown_format']));
