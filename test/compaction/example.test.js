import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filler, resultsIn } from '../support/conversations.js';
import { daemon, envFor, ROOT, run, tempFolder, write } from '../support/daemon.js';
import { API_KEY, messagesServer } from '../support/messages-server.js';

test('the example agent runs on the SDK and the typed client, inside its window, with a model that thinks', async () => {
  const d = await daemon();
  const cwd = tempFolder();
  await d.remember('Answer in one line', { cwd });
  write(join(cwd, 'big.log'), filler(9000, 'log'));
  write(join(cwd, 'part.txt'), filler(2000));
  const steps = [
    { calls: [['read_file', { path: 'big.log' }]] },
    {
      calls: [
        ['more_output', { toolUseId: 'toolu_0_0', offset: 32_000 }],
        ['read_file', { path: '..' }],
      ],
    },
    { text: 'The log is clean.' },
    ...Array(10).fill({ calls: [['read_file', { path: 'part.txt' }]] }),
    { text: 'The parts agree.' },
  ];
  const server = await messagesServer((_, index) => ({ thinking: `Step ${index}`, ...steps[index] }));
  const env = envFor(d.home, { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: API_KEY, AGENT_WINDOW: '16000' });
  const questions = ['Never guess. Is the log clean?', 'Do the parts agree?'];
  const { code, stdout, stderr } = await run(process.execPath, [join(ROOT, 'examples/agent-loop.mjs'), ...questions], {
    cwd,
    env,
  });

  expect({ code, stdout, stderr }).toEqual({
    code: 0,
    stdout: 'The log is clean.\nThe parts agree.\n',
    stderr: expect.stringMatching(/^persist: .*\nnote: /),
  });
  expect(server.requests[0].system).toContain('Answer in one line');
  expect(resultsIn(server.requests[2].messages)).toMatchObject([
    { content: expect.stringContaining('<persisted-output>') },
    { content: filler(9000, 'log').slice(32_000) },
    { is_error: true },
  ]);
  for (const request of server.requests) {
    expect(JSON.stringify(request).length / 4).toBeLessThan(12_000);
    expect(JSON.stringify(request)).toContain('Never guess.');
  }
  expect(JSON.stringify(server.requests.at(-1))).toContain('Step 12');
  const [{ id }] = await d.all('/v1/sessions');
  expect((await d.messages(id)).at(-1).text).toBe('The parts agree.');
});
