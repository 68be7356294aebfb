import { join } from 'node:path';
import type { Client } from '../../src/client/client.js';
import type { Home } from '../../src/config/home.js';
import { writeAtomically } from '../../src/util/files.js';
import { DAY, iso, MINUTE } from '../../src/util/time.js';

/** Days ago, project, agent, and then what the person and the agent said in turn. */
const SESSIONS: [number, string, string, ...string[]][] = [
  [
    27,
    'bookshop',
    'claude-code',
    "I'm a backend engineer, new to CSS. Why does the basket page overflow?",
    'The basket grid has a fixed width of 960px. I changed it to a max-width, so it shrinks with the window.',
    'Fix the rounding in the checkout total. And always use yarn in this repo.',
    'The total was summed as floats and rounded at the end. Each line is now rounded first.',
    'prices go in cents, not floats',
    'Understood. I converted the price column and the basket to integer cents.',
  ],
  [
    22,
    'bookshop',
    'codex',
    'Add an index on isbn. We decided to stay on SQLite because the shop runs on one small server.',
    'Added migration 014 with a unique index on books.isbn.',
    'no, prices go in cents not floats',
    'Sorry. The fixture now uses 1299 instead of 12.99.',
    'Never commit directly to main. From now on, write commit messages in the imperative.',
    'I moved the commit to the branch isbn-index, and reworded it.',
  ],
  [
    16,
    'field-notes',
    'gemini',
    'The map tiles load slowly on a phone. I prefer short answers with the code first.',
    'Serving WebP tiles cuts them to a third of the size.',
    'We decided to keep the app offline-first because rangers have no signal in the park.',
    'Then the tiles belong in the service worker cache. I added them.',
  ],
  [
    11,
    'bookshop',
    'claude-code',
    'The checkout tests are flaky. Never mock the database in tests, because mocks hid a broken migration last year.',
    'They shared one SQLite file. Each test now gets its own, and they pass 50 runs in a row.',
    'Always run the tests before you push. The staging dashboard is at https://grafana.example.com/d/shop',
    'Will do.',
  ],
  [
    6,
    'bookshop',
    'codex',
    'Write the refund endpoint. Never edit a migration that has been released.',
    'Added POST /refunds, with a new migration for the refunds table.',
    'The warehouse closes at four, so late refunds go out the next morning',
    'Refunds made after 16:00 now get the next working day.',
    'Always write a failing test before fixing a bug.',
    'Noted.',
  ],
  [
    1,
    'bookshop',
    'claude-code',
    'Change of plan: from now on use pnpm, not yarn.',
    'I replaced yarn.lock with pnpm-lock.yaml, and updated the CI script.',
    'What if we always cached the catalogue?',
    'It would save about 40 ms a page, but stock counts could be a minute old.',
    'prices go in cents!',
    'Fixed in the refund total too.',
  ],
];

const TEAM_NOTE = (fields: string, body: string): string =>
  `---\nauthor: team\nshared: true\nshared-by: the payments team\nawaits-review: true\n${fields}---\n${body}\n`;

/** A month of made-up work, which ends with a dream that waits for review. `setTime` sets the daemon's clock. */
export async function fillWithSample(client: Client, home: Home, setTime: (ms: number) => void): Promise<void> {
  const now = Date.now();
  for (let daysAgo = 28; daysAgo >= 0; daysAgo--) {
    const today = now - daysAgo * DAY;
    setTime(today);
    for (const [, project, agent, ...turns] of SESSIONS.filter(([ago]) => ago === daysAgo)) {
      const session = `${project}-${iso(today).slice(0, 10)}`;
      const messages = turns.map((content, at) => ({
        role: at % 2 ? 'assistant' : 'user',
        content,
        timestamp: iso(today - (turns.length - at) * MINUTE),
      }));
      await client.call('transcripts.post', { session, project, agent, messages });
      await client.call('sessions.extract', { id: session });
    }
    for (let read = (daysAgo * 5) % 7; read > 0; read--) await client.call('context.get', { project: 'bookshop' });
    if (daysAgo === 4) await client.call('dreams.create', { wait: true });
  }
  const remember = (body: string, pinned = false) =>
    client.call('memories.create', { project: 'bookshop', body, pinned });
  await remember('Deploy with the release script, never by hand: it also runs the migrations.', true);
  await remember('Always run the tests before you push');
  await remember(`The winter sale freeze lasts until ${iso(now - 3 * DAY).slice(0, 10)}`);
  const { id } = await remember('Card payments time out after 30 seconds.');
  const notes = join(home.memory, 'projects/bookshop/notes');
  writeAtomically(join(notes, 'retries.md'), TEAM_NOTE('', 'Send an idempotency key with every retry of a payment.'));
  writeAtomically(
    join(notes, 'timeout.md'),
    TEAM_NOTE(`conflicts-with: ${id}\n`, 'Card payments time out after 45 seconds.'),
  );
  writeAtomically(
    join(notes, '../wiki/payments.md'),
    `# Payments\n\nA slow card issuer is the usual cause of a failed order, so see [the time limit](../notes/${id}.md) first.\n`,
  );
  await client.call('dreams.create', { wait: true, review: true });
}
