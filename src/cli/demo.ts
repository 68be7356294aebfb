import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, findDaemon } from '../client/client.js';
import { startDaemon } from '../daemon/daemon.js';
import { DAY, iso } from '../util/time.js';
import { dreamLines } from './change-text.js';
import { say } from './terminal.js';

const project = 'bookshop';

const SESSIONS = [
  {
    agent: 'claude-code',
    daysAgo: 9,
    typed: [
      "I'm a backend engineer, new to CSS. Why does the basket page overflow?",
      'Fix the rounding in the checkout total. And always use yarn in this repo.',
      'prices go in cents, not floats',
    ],
  },
  {
    agent: 'codex',
    daysAgo: 5,
    typed: [
      'We decided to stay on SQLite because the shop runs on one small server. Now add an index on isbn.',
      "Don't touch the styles for now.",
      'no, prices go in cents not floats',
      'Never commit directly to main. From now on, write commit messages in the imperative.',
    ],
  },
  {
    agent: 'claude-code',
    daysAgo: 1,
    typed: [
      'Change of plan: from now on use pnpm, not yarn.',
      'What if we always cached the catalogue?',
      'prices go in cents!',
      'commit and push',
    ],
  },
];

async function postSessions(client: Client): Promise<void> {
  say('1. Two agents post three sessions. The person typed:');
  for (const [index, { agent, daysAgo, typed }] of SESSIONS.entries()) {
    const timestamp = iso(Date.now() - daysAgo * DAY);
    const messages = typed.flatMap((content) => [
      { role: 'user', content, timestamp },
      { role: 'assistant', content: 'Done.', timestamp },
    ]);
    await client.call('transcripts.post', { session: `session-${index + 1}`, project, agent, messages });
    say(`   ${timestamp.slice(0, 10)}, ${agent}`, ...typed.map((text) => `     > ${text}`));
  }
}

async function showExtraction(client: Client): Promise<void> {
  for (let round = 0; round < 200 && (await client.call('status.get', {})).sessions.waiting > 0; round++)
    await sleep(50);
  const { items: memories } = await client.call('memories.list', { project });
  const { items: sessions } = await client.call('sessions.list', { project });
  const passedOver = sessions.flatMap(({ receipts }) => receipts.flatMap((receipt) => receipt.rejected));
  say(
    '',
    '2. The sessions go idle, and dreamd keeps what will last:',
    ...memories.map(({ type, body }) => `   ${type.padEnd(9)} ${body}`),
  );
  say(`   It passed over ${passedOver.length} messages, each with a reason in its receipt.`);
}

async function showDream(client: Client): Promise<void> {
  const dream = await client.call('dreams.create', { wait: true });
  const change = dream.change ? await client.call('changes.get', { id: dream.change }) : undefined;
  say(
    '',
    '3. A dream finds the correction that was typed three times:',
    ...dreamLines({ ...dream, change: null }, change).map((line) => `   ${line}`),
  );
}

/** Runs a real daemon on a free port, in a home that is removed afterwards. */
export async function demo(): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), 'dreamd-demo-'));
  const env = {
    DREAMD_HOME: root,
    DREAMD_PORT: '0',
    DREAMD_EXTRACT_IDLE: '300ms',
    DREAMD_DREAM_SCHEDULE: 'off',
    DREAMD_LOG_LEVEL: 'error',
  };
  try {
    const daemon = await startDaemon({ env });
    try {
      const client = (await findDaemon(daemon.home)) as Client;
      await postSessions(client);
      await showExtraction(client);
      await showDream(client);
      say(
        '',
        '4. The next session, in any agent, starts with:',
        '',
        (await client.call('context.get', { project })).text,
      );
      say('', 'That was a throwaway home. To use your own: "dreamd setup".');
    } finally {
      await daemon.stop();
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
