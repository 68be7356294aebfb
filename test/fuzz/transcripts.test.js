import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FORMAT_NAMES } from '../../src/ingest/formats/index.js';
import { parseTranscript } from '../../src/ingest/parse.js';
import { ORIGINS, ROLES } from '../../src/storage/messages/types.js';
import { DreamdError } from '../../src/util/errors.js';
import { daemon } from '../support/daemon.js';
import { damaged, floods, fuzz, textOf } from '../support/fuzz.js';
import { claudeRecords, codexFile, codexPrompt, codexReply, jsonLines } from '../support/transcripts.js';

const timestamp = '2026-03-01T09:00:00Z';
const blocks = (text) => [{ type: 'text', text }];
const toolUse = { type: 'tool_use', name: 'Bash', input: { command: 'ls' } };
const linesOf = (file) => file.trim().split('\n').map(JSON.parse);

/** By format: a small valid transcript in which both sides say `text`. An array is JSON Lines. */
const SAMPLES = {
  'claude-code': (text) =>
    claudeRecords('s', [
      text,
      { type: 'assistant', content: [...blocks(text), toolUse] },
      {
        content: [
          { type: 'tool_result', is_error: true, content: `The user doesn't want to proceed, the user said:\n${text}` },
        ],
      },
      { type: 'attachment', attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'go' } },
    ]),
  codex: (text) =>
    linesOf(
      codexFile({ id: '019c0000-0000-7000', forked_from_id: 'p', git: { repository_url: 'git@host.example:a/b' } }, [
        ['event_msg', { type: 'task_started', turn_id: '019c0001-0000-7000' }],
        ...codexPrompt(text),
        ['response_item', { type: 'function_call', name: 'shell', arguments: '{"command":"ls"}' }],
        ['response_item', { type: 'function_call_output', output: 'ok' }],
        ...codexReply(text),
      ]),
    ),
  gemini: (text) => [
    { sessionId: 's', projectHash: 'abc', kind: 'main' },
    { id: '1', type: 'user', timestamp, content: blocks(text) },
    { $set: { messages: [{ type: 'gemini', content: text, toolCalls: [{ name: 'ls', args: {}, result: ['ok'] }] }] } },
  ],
  copilot: (text) => [
    { type: 'session.start', data: { sessionId: 's', context: { cwd: '/home/dev/shop' } } },
    { type: 'user.message', id: '1', timestamp, data: { content: text } },
    { type: 'tool.execution_start', data: { toolName: 'ls', arguments: {} } },
    { type: 'tool.execution_complete', data: { result: { content: 'ok' } } },
    { type: 'assistant.message', data: { content: text } },
  ],
  pi: (text) => [
    { type: 'session', id: 's', cwd: '/home/dev/shop', timestamp, parentSession: 'p' },
    { type: 'message', timestamp, message: { role: 'user', content: blocks(text) } },
    { type: 'message', message: { role: 'assistant', content: [...blocks(text), { type: 'toolCall', name: 'ls' }] } },
    { type: 'message', message: { role: 'bashExecution', command: 'ls', output: 'ok' } },
  ],
  cursor: (text) => ['user', 'assistant'].map((role) => ({ role, message: { content: blocks(text) } })),
  opencode: (text) => ({
    info: { id: 'ses_1', directory: '/home/dev/shop' },
    messages: [
      { info: { id: '1', role: 'user', time: { created: 1772355600000 } }, parts: blocks(text) },
      { info: { role: 'assistant' }, parts: [{ type: 'tool', tool: 'ls', state: { input: {}, output: text } }] },
    ],
  }),
  dreamd: (text) => ({
    session: 's',
    project: 'shop',
    messages: [{ id: 1, role: 'user', content: text, speaker: 'A', timestamp }],
  }),
  anthropic: (text) => ({ system: 'Be brief.', messages: [{ role: 'user', content: [...blocks(text), toolUse] }] }),
  openai: (text) => ({
    messages: [
      { role: 'user', content: text },
      { role: 'assistant', tool_calls: [{ function: { name: 'ls', arguments: '{}' } }] },
    ],
  }),
  aider: (text) => `# aider chat started at 2026-03-01 09:00:00\n\n#### ${text}  \n\n${text}\n\n> ok  \n`,
};

const PIECES = [
  ...['\n<system-reminder>', '<system-reminder>x</system-reminder>\n', '<dreamd-memory>', '<task>', '<user_query>'],
  ...['<command-name>', '<command-args>', '[attempt_completion <answer>', '<environment_context>', '<a_b c>', '<a_'],
  ...['\n<skill name=', '<thinking-content-a>', '[REDACTED]', '<timestamp>', '\n#### ', '\n```', 'use pnpm'],
  "\n\nNote: The user's next message",
];

const fileOf = (sample) =>
  typeof sample === 'string' ? sample : Array.isArray(sample) ? jsonLines(sample) : JSON.stringify(sample);

const pathsIn = (value) =>
  typeof value === 'object' && value
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

function withValue(value, [key, ...rest], by) {
  if (key === undefined) return by;
  if (typeof value !== 'object' || !value) return value;
  return Object.assign(structuredClone(value), { [key]: withValue(value[key], rest, by) });
}

const ODD_VALUES = [undefined, null, '', true, -1, 1e308, [], [[]], [null], {}, { toString: 1 }, [{ toString: 1 }]];
const anyValue = fc.oneof(
  fc.constantFrom(...ODD_VALUES, 'constructor', '__proto__'),
  textOf(PIECES),
  fc.jsonValue({ maxDepth: 2 }),
);

/** A sample with other words, with values of the wrong kind, or with its bytes damaged. */
function filesOf(format) {
  const sample = SAMPLES[format]('use pnpm');
  const paths = pathsIn(sample);
  const changes =
    paths.length > 0 && fc.array(fc.tuple(fc.constantFrom(...paths), anyValue), { minLength: 1, maxLength: 3 });
  return fc.oneof(
    textOf(PIECES).map((text) => fileOf(SAMPLES[format](text))),
    damaged(fileOf(sample), PIECES),
    ...(changes
      ? [changes.map((list) => fileOf(list.reduce((value, change) => withValue(value, ...change), sample)))]
      : []),
  );
}

/** A file's messages, and its format or else the code of its refusal. Anything else that is thrown fails the test. */
async function parse(file) {
  const messages = [];
  const sink = { facts: {}, add: (message) => messages.push(message), skip() {}, countUnknown() {} };
  try {
    return { messages, format: await parseTranscript(new Blob([file]).stream(), {}, sink) };
  } catch (error) {
    if (!(error instanceof DreamdError)) throw new Error(`Failed on ${file.slice(0, 2000)}`, { cause: error });
    return { messages: [], format: error.code };
  }
}

/** Returns whether the file gave a message. */
async function expectSound(file) {
  const { messages } = await parse(file);
  for (const { id, role, origin, text, timestamp } of messages) {
    expect([typeof id, ROLES.includes(role), ORIGINS.includes(origin), /\S/.test(text)]).toEqual([
      'string',
      true,
      true,
      true,
    ]);
    if (timestamp !== undefined) expect(new Date(timestamp).toISOString()).toBe(timestamp);
  }
  return messages.length > 0;
}

/** By format: of 300 damaged files, more than this many still give a message. Each is about 85% of what was measured. */
const READABLE_FLOORS = {
  'claude-code': 255,
  codex: 250,
  gemini: 200,
  copilot: 255,
  pi: 215,
  cursor: 205,
  opencode: 160,
  dreamd: 110,
  anthropic: 160,
  openai: 150,
  aider: 170,
};

test('every format has a sample that is read as that format', async () => {
  for (const format of FORMAT_NAMES) {
    const read = await parse(fileOf(SAMPLES[format]('use pnpm')));
    expect(read.format).toBe(format);
    expect(read.messages).toContainEqual(expect.objectContaining({ origin: 'human', text: 'use pnpm' }));
  }
});

describe.each(FORMAT_NAMES)('%s', (format) => {
  test('takes a value of any kind in each field', async () => {
    const sample = SAMPLES[format]('use pnpm');
    await expectSound(fileOf(sample));
    for (const path of pathsIn(sample))
      for (const value of ODD_VALUES) await expectSound(fileOf(withValue(sample, path, value)));
  });

  test('reads or refuses a damaged file', async () => {
    let readable = 0;
    await fuzz(
      300,
      fc.asyncProperty(filesOf(format), async (file) => {
        if (await expectSound(file)) readable++;
      }),
    );
    expect(readable).toBeGreaterThan(READABLE_FLOORS[format]);
  });

  test('gets through floods', async () => {
    for (const text of floods(PIECES, 100_000)) {
      expect([format, 'binary_body']).toContain((await parse(fileOf(SAMPLES[format](text)))).format);
    }
  });
});

test('the daemon stores or refuses a damaged file, and stores nothing twice', async () => {
  const d = await daemon();
  let stored = 0;
  await fuzz(
    300,
    fc.asyncProperty(fc.oneof(...FORMAT_NAMES.map(filesOf)), async (file) => {
      const { status, body } = await d.send('POST', '/v1/transcripts', file);
      expect(status, JSON.stringify(body)).toBeLessThan(500);
      if (status >= 300) return;
      stored++;
      expect(await d.post('/v1/transcripts', file)).toMatchObject({ added: 0, total: body.total });
    }),
  );
  expect(stored).toBeGreaterThan(190);
});
