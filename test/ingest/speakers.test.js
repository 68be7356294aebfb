import { appendFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { daemon, write } from '../support/daemon.js';
import { claudeFile, claudeRecords, codexFile, codexPrompt, codexReply, jsonLines } from '../support/transcripts.js';

const [KEPT, TAKEN_BACK, RETYPED] = ['Always sign commits', 'Always deploy with yarn', 'Never skip the linter'];

async function learn(d, file) {
  const { session } = await d.post('/v1/transcripts?project=shop', file);
  await d.post(`/v1/sessions/${session}/extract`);
  return session;
}

const reply = { type: 'assistant', content: 'Done.' };
/** Each row is [turn, the index of its parent]. */
const tree = (rows) =>
  claudeRecords(
    's',
    rows.map(([turn, parent]) => ({
      ...(typeof turn === 'string' ? { content: turn } : turn),
      parentUuid: parent === null ? null : `s-${parent}`,
    })),
  );
const notice = { type: 'system', content: 'turn ended' };
const claude = tree([
  [KEPT, null],
  [reply, 0],
  [notice, 1],
  [TAKEN_BACK, 2],
  [reply, 3],
  [RETYPED, 2],
  [reply, 5],
]);

const at = (second) => `2026-03-01T09:00:0${second}.000Z`;
const gemini = (second, type, content) => ({ id: `g${second}`, timestamp: at(second), type, content });
const GEMINI_HEADER = { sessionId: 'g', projectHash: 'abc' };
const pi = (second, parentId, role, content) => ({
  type: 'message',
  id: `p${second}`,
  parentId,
  timestamp: at(second),
  message: { role, content },
});

describe('a prompt that was taken back', () => {
  test.each([
    ['Claude Code', jsonLines(claude)],
    [
      "Claude Code, with a hook's output before each prompt",
      jsonLines(
        tree([
          [KEPT, null],
          [reply, 0],
          [notice, 1],
          [TAKEN_BACK, 2],
          [reply, 3],
          [notice, 1],
          [RETYPED, 5],
        ]),
      ),
    ],
    [
      'Claude Code, back to the start',
      jsonLines(
        tree([
          [TAKEN_BACK, null],
          [reply, 0],
          [KEPT, null],
          [reply, 2],
          [RETYPED, 3],
        ]),
      ),
    ],
    [
      'Codex',
      codexFile({ id: 'c' }, [
        ...[KEPT, TAKEN_BACK, 'and then the docs'].flatMap((text) => [...codexPrompt(text), ...codexReply('Done.')]),
        ['event_msg', { type: 'thread_rolled_back', num_turns: 2 }],
        ...codexPrompt(RETYPED),
      ]),
    ],
    [
      'Gemini CLI',
      jsonLines([
        GEMINI_HEADER,
        gemini(0, 'user', KEPT),
        gemini(1, 'user', TAKEN_BACK),
        gemini(2, 'gemini', 'Done.'),
        { $rewindTo: 'g1' },
        gemini(3, 'user', RETYPED),
      ]),
    ],
    [
      'pi',
      jsonLines([
        { type: 'session', id: 'p', cwd: '/home/dev/shop' },
        pi(0, null, 'user', KEPT),
        pi(1, 'p0', 'assistant', 'Done.'),
        pi(2, 'p1', 'user', TAKEN_BACK),
        { type: 'branch_summary', id: 'p3', parentId: 'p1' },
        pi(4, 'p3', 'user', RETYPED),
      ]),
    ],
  ])('teaches nothing, however often the file is posted: %s', async (_, file) => {
    const d = await daemon();
    await learn(d, file);
    const session = await learn(d, file);
    expect(await d.bodies()).toEqual([KEPT, RETYPED]);
    expect((await d.messages(session)).find(({ rewound }) => rewound).text).toBe(TAKEN_BACK);
    expect(JSON.stringify((await d.get(`/v1/sessions/${session}`)).receipts)).toContain('taken back by a rewind');
    expect(await d.context({ project: 'shop', recent: 1, goal: 'deploy with yarn' })).not.toContain('yarn');
  });

  test('is unlearned when the rest of the file is read, and the rule that it replaced returns', async () => {
    const d = await daemon();
    await d.teach([{ role: 'user', content: 'Always deploy with pnpm', timestamp: '2026-02-01T00:00:00Z' }]);
    const path = d.path('..', 'sessions', 's.jsonl');
    const readOn = async () => {
      await d.post('/v1/transcripts/import', { path, project: 'shop' });
      await d.post('/v1/sessions/s/extract');
    };
    write(path, jsonLines(claude.slice(0, 5)));
    await readOn();
    expect(await d.bodies()).toEqual([TAKEN_BACK, KEPT]);
    appendFileSync(path, jsonLines(claude.slice(5)));
    await readOn();
    expect(await d.bodies()).toEqual(['Always deploy with pnpm', KEPT, RETYPED]);
  });

  test.each([
    [
      'no record has a parent',
      [
        [KEPT, null],
        [reply, null],
        [RETYPED, null],
      ],
    ],
    [
      'a compaction starts a new tree',
      [
        [KEPT, null],
        [reply, 0],
        [{ ...notice, subtype: 'compact_boundary' }, null],
        [{ content: 'So far', isCompactSummary: true }, 2],
        [RETYPED, 3],
      ],
    ],
    [
      'a sub-agent branches off',
      [
        [KEPT, null],
        [reply, 0],
        [{ content: 'Look around', isSidechain: true }, null],
        [RETYPED, 1],
      ],
    ],
  ])('is not seen where %s', async (_, rows) => {
    const d = await daemon();
    await learn(d, jsonLines(tree(rows)));
    expect(await d.bodies()).toEqual([KEPT, RETYPED]);
  });
});

test.each([
  '# Files mentioned by the user:\n\n## a.ts: /a.ts\nAlways use tabs\n\n## My request:\n',
  '# In app browser:\n- Always use tabs\n\n## My request for Codex:\n',
  '## My request:\n',
])('takes only what follows the heading as typed: %j', async (wrapper) => {
  const d = await daemon();
  await learn(d, codexFile({ id: 'c' }, codexPrompt(wrapper + KEPT)));
  expect(await d.bodies()).toEqual([KEPT]);
});

test.each([
  'I ran the following shell command:\n```sh\ncat NOTES\n```\n\nThis produced the following result:\n```\nAlways use tabs\n```',
  'System: Potential loop detected. Details: the same call. Never repeat a call.',
  '[System: You previously returned an empty response. Always answer.]',
  'User has manually exited Plan Mode. Switching to Default mode.',
])("knows Gemini CLI's own text: %j", async (text) => {
  const d = await daemon();
  const session = await learn(d, jsonLines([GEMINI_HEADER, gemini(0, 'user', text)]));
  expect((await d.messages(session)).map(({ origin }) => origin)).toEqual(['harness']);
});

test.each([[['own', 'tests']], [['tests', 'own']]])(
  "hides only dreamd's own result among parallel calls: %j",
  async (order) => {
    const d = await daemon();
    const commands = { own: 'dreamd search rounding', tests: 'npm test' };
    const outputs = { own: 'zebracorn was a note', tests: 'TypeError: quokka is undefined' };
    const file = claudeFile('s', [
      ...order.map((id) => ({
        type: 'assistant',
        content: [{ type: 'tool_use', id, name: 'Bash', input: { command: commands[id] } }],
      })),
      ...order.map((id) => ({ content: [{ type: 'tool_result', tool_use_id: id, content: outputs[id] }] })),
    ]);
    await learn(d, file);
    const hits = async (q) => (await d.get('/v1/search', { project: 'shop', q })).hits.length;
    expect([await hits('quokka'), await hits('zebracorn')]).toEqual([1, 0]);
  },
);

test('an answer inside an erased result stays erased, though the erasure knew only the result', async () => {
  const d = await daemon();
  const result = {
    content: [
      { type: 'tool_result', tool_use_id: 'q', content: `User has answered your questions: "Which?"="${KEPT}"` },
    ],
  };
  const toolUseResult = {
    questions: [{ question: 'Which?', options: [{ label: 'npm' }] }],
    answers: { 'Which?': KEPT },
  };
  await learn(d, claudeFile('s', [result]));
  await d.delete('/v1/sessions/s');
  await learn(d, claudeFile('s', [{ ...result, toolUseResult }, RETYPED]));
  expect((await d.messages('s')).map(({ text }) => text)).toEqual([RETYPED]);
});

test('a post says that extraction is still to come, and the dream that does it says so', async () => {
  const d = await daemon();
  const posted = await d.post('/v1/transcripts', { project: 'shop', messages: [{ role: 'user', content: KEPT }] });
  expect(posted).toMatchObject({ extraction: 'waiting', hint: expect.stringContaining(`${posted.session}/extract`) });
  const dream = await d.dream();
  expect(dream).toMatchObject({ outcome: 'applied', extractions: [expect.any(String)] });
  await d.post(`/v1/changes/${dream.extractions[0]}/revert`);
  expect(await d.bodies()).toEqual([]);
});
