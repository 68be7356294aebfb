import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { daemon, repository } from '../support/daemon.js';
import { claudeFile, codexFile, codexPrompt, jsonLines } from '../support/transcripts.js';

const at = (second) => `2026-03-01T10:00:0${second}.000Z`;

const gemini = [
  { id: 'a', type: 'user', content: [{ text: '<session_context>injected</session_context>' }] },
  {
    id: 'b',
    type: 'user',
    content: [
      { text: '<hook_context>injected</hook_context>\n\ntyped' },
      { text: '--- Content from referenced files ---' },
      { text: 'injected' },
      { text: '--- End of content ---' },
    ],
  },
  { id: 'c', type: 'gemini', content: 'said' },
  {
    id: 'c',
    type: 'gemini',
    content: 'said',
    toolCalls: [{ name: 'ls', args: {}, result: [{ functionResponse: { response: { output: 'output' } } }] }],
  },
  { id: 'd', type: 'hologram' },
];

const AIDER = `# aider chat started at 2026-03-01 10:00:00\n\n> output  \n\n#### /ask typed  \n\n#### typed  \n\nsaid\n#### a heading\n\n#### /diff  \n\n#### Add it? (Y)es/(N)o  \n`;

test.each([
  ['gemini', jsonLines([{ sessionId: 's', projectHash: 'h' }, ...gemini, { $rewindTo: 'b' }]), { hologram: 1 }],
  ['gemini', JSON.stringify({ sessionId: 's', projectHash: 'h', messages: gemini }), { hologram: 1 }],
  [
    'opencode',
    JSON.stringify({
      info: { id: 'ses_1', directory: '/shop' },
      messages: [
        {
          info: { id: 'a', role: 'user' },
          parts: [
            { type: 'text', text: 'typed' },
            { type: 'text', text: 'injected', synthetic: true },
          ],
        },
        {
          info: { id: 'b', role: 'assistant' },
          parts: [
            { type: 'text', text: 'said' },
            { type: 'tool', tool: 'ls', state: { output: 'output' } },
            { type: 'hologram' },
          ],
        },
        { info: { id: 'c', role: 'assistant', summary: true }, parts: [{ type: 'text', text: 'injected' }] },
      ],
    }),
    { hologram: 1 },
  ],
  [
    'cursor',
    jsonLines([
      {
        role: 'user',
        message: {
          content: [
            { type: 'text', text: 'a file with <user_query>injected</user_query>\n<user_query>\ntyped\n</user_query>' },
          ],
        },
      },
      { role: 'assistant', message: { content: [{ type: 'text', text: 'said\n\n[REDACTED]' }] } },
      { type: 'hologram' },
    ]),
    { hologram: 1 },
  ],
  [
    'copilot',
    jsonLines([
      { type: 'session.start', data: { sessionId: 's' } },
      { type: 'user.message', id: 'a', data: { content: 'typed', transformedContent: 'injected typed' } },
      { type: 'user.message', id: 'b', data: { content: 'injected', source: 'skill-x' } },
      { type: 'assistant.message', id: 'c', data: { content: 'said' } },
      { type: 'hologram.shown', data: {} },
    ]),
    { 'hologram.shown': 1 },
  ],
  [
    'pi',
    jsonLines([
      { type: 'session', id: 's', cwd: '/shop' },
      {
        type: 'message',
        timestamp: at(1),
        message: { role: 'user', content: '<skill name="x" location="y">injected</skill>\n\ntyped' },
      },
      {
        type: 'message',
        timestamp: at(2),
        message: {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'hidden' },
            { type: 'text', text: 'said' },
          ],
        },
      },
      { type: 'message', timestamp: at(3), message: { role: 'hookMessage', content: 'injected' } },
      { type: 'hologram' },
    ]),
    { hologram: 1 },
  ],
  ['aider', AIDER, {}],
  ['aider', `\uFEFF${AIDER.replaceAll('\n', '\r\n')}`, {}],
  [
    'claude-code',
    claudeFile('s', ['typed', { type: 'assistant', content: 'said' }, { type: 'hologram' }, { type: 'hologram' }]),
    { hologram: 2 },
  ],
  [
    'codex',
    codexFile({ id: 's' }, [
      ...codexPrompt('typed'),
      ['event_msg', { type: 'agent_message', message: 'said' }],
      ['hologram', {}],
    ]),
    { hologram: 1 },
  ],
])('%s, case %#: typed text is told from the rest, and unknown records are counted', async (format, file, unknown) => {
  const d = await daemon();
  const posted = await d.post('/v1/transcripts', file);
  expect(posted).toMatchObject({ format, skipped: [] });
  expect(posted.unknown).toEqual(unknown);
  const messages = await d.messages(posted.session);
  const firstLines = (origin) =>
    messages.filter((message) => message.origin === origin).map((message) => message.text.split('\n')[0]);
  expect([firstLines('human'), firstLines('assistant')]).toEqual([['typed'], ['said']]);
  expect((await d.post('/v1/transcripts', file)).added).toBe(0);
});

test("a Gemini session finds its project by the folder's hash, and never teaches every project", async () => {
  const d = await daemon();
  const cwd = repository();
  const { project } = await d.type('hello', { cwd });
  const post = (sessionId, projectHash) =>
    d.post('/v1/transcripts', {
      sessionId,
      projectHash,
      messages: [{ id: 'a', type: 'user', content: 'always use pnpm' }],
    });
  expect((await post('known', createHash('sha256').update(cwd).digest('hex'))).project).toBe(project);
  await d.extract((await post('unknown', 'abc')).session);
  expect([(await d.bodies()).length, await d.context({ cwd })]).toEqual([1, '']);
});

test("dreamd's own answers to a tool call are not tool output", async () => {
  const d = await daemon();
  const call = (name, input) => ({ type: 'assistant', content: [{ type: 'tool_use', name, input }] });
  const result = (content) => ({ content: [{ type: 'tool_result', content }] });
  const turns = [
    call('mcp__dreamd__search', {}),
    result('walrus'),
    call('Bash', { command: 'dreamd list' }),
    result('walrus'),
    call('Bash', { command: 'ls' }),
    result('walrus.txt'),
  ];
  await d.post('/v1/transcripts', claudeFile('s', turns));
  expect((await d.get('/v1/search', { q: 'walrus' })).hits.map((hit) => hit.text)).toEqual(['walrus.txt']);
});
