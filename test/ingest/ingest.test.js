import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { daemon } from '../support/daemon.js';
import {
  claudeFile,
  claudeRecords,
  codexFile,
  codexItem,
  codexPrompt,
  codexReply,
  jsonLines,
  zstdFrame,
} from '../support/transcripts.js';

const postFile = (d, body, query = '') => d.post(`/v1/transcripts${query}`, body);
const textsOf = async (d, session, origin) =>
  (await d.messages(session)).filter((message) => message.origin === origin).map((message) => message.text);

describe('any file', () => {
  const file = claudeFile('s', ['first prompt 你好', { type: 'assistant', content: 'a reply' }, 'second prompt']);

  test.each([
    ['gzip', gzipSync(file)],
    ['zstd', zstdFrame(file)],
    ['a byte order mark', `\uFEFF${file}`],
    ['CRLF and blank lines', `\r\n${file.replaceAll('\n', '\r\n\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${file}`, 'utf16le')],
    ['lone CRs', file.replaceAll('\n', '\r')],
    ['its records in an array', `[${file.trim().replaceAll('\n', ',\n')}]`],
    ['no final newline', file.trimEnd()],
  ])('reads the same with %s', async (_, body) => {
    const d = await daemon();
    expect(await postFile(d, body)).toMatchObject({ session: 's', format: 'claude-code', added: 3, skipped: [] });
    expect(await textsOf(d, 's', 'human')).toEqual(['first prompt 你好', 'second prompt']);
    expect((await postFile(d, file)).added).toBe(0);
  });

  test('a broken line is reported, the rest is kept, and the whole line is added later', async () => {
    const d = await daemon();
    expect(await postFile(d, `{"half\n${file.slice(0, -20)}`)).toMatchObject({
      added: 2,
      skipped: [{ line: 1 }, { line: 4, reason: 'cut-off JSON' }],
    });
    expect(await postFile(d, file)).toMatchObject({ added: 1, total: 3 });
  });

  test('a file too large for memory keeps its order', async () => {
    const d = await daemon();
    const turns = Array.from({ length: 120 }, (_, index) => `${index} \u2028 ${'some words '.repeat(9000)}`);
    expect((await postFile(d, claudeFile('big', turns))).added).toBe(120);
    expect((await d.messages('big')).every((message, index) => message.text === turns[index])).toBe(true);
  });

  test('what is no transcript is refused by cause, and nothing is stored', async () => {
    const d = await daemon();
    const long = claudeFile(
      'cut',
      Array.from({ length: 3000 }, () => `words ${randomBytes(9).toString('hex')}`),
    );
    const bomb = Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(1 << 20, ' '))));
    const cases = [
      [undefined, '', 'empty_body'],
      [' \n', '', 'empty_body'],
      [Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), '', 'binary_body'],
      ['Dear diary', '', 'unknown_format'],
      ['{"hello": 1}', '', 'unknown_format'],
      ['{"a": 1}\n{"b": 2}', '', 'unknown_format'],
      ['[1, 2]', '', 'unknown_format'],
      [file, '?format=codex', 'unknown_format'],
      [file, '?format=word', 'invalid_request'],
      [file, '?ended=perhaps', 'invalid_request'],
      ['[{"role": "user", "content": "cut', '', 'invalid_json'],
      [{ session: 's', messages: [] }, '', 'no_messages'],
      [
        {
          session: 's',
          project: 'p',
          messages: [
            { role: 'user', content: 'ok' },
            { role: 'robot', content: 'x' },
          ],
        },
        '',
        'invalid_request',
      ],
      [{ session: 's', messages: [{ role: 'user', content: 'x', timestamp: 'noon' }] }, '', 'invalid_request'],
      [gzipSync(long).subarray(0, -2000), '', 'bad_compression'],
      [zstdFrame(file).subarray(0, -10), '', 'bad_compression'],
      [bomb, '', 'too_large'],
      [Buffer.from('28b52ffd00a8010000', 'hex'), '', 'too_large'],
    ];
    for (const [index, [body, query, code]] of cases.entries()) {
      const response = await d.send('POST', `/v1/transcripts${query}`, body);
      expect([index, response.body.error?.code, Math.floor(response.status / 100)]).toEqual([index, code, 4]);
    }
    expect([await d.all('/v1/sessions'), d.memoryFiles()]).toEqual([[], {}]);
  });

  test('the query wins over the file, but a session cannot change its project', async () => {
    const d = await daemon();
    await postFile(d, file, '?session=mine&project=named&agent=editor&extract=false');
    expect(await d.get('/v1/sessions/mine')).toMatchObject({ project: 'named', agent: 'editor', state: 'stored' });
    expect((await d.send('POST', '/v1/transcripts?session=mine&project=other', file)).status).toBe(409);
  });
});

describe("dreamd's own form", () => {
  test('without ids, messages match by position and content', async () => {
    const d = await daemon();
    await d.type(['yes', 'yes'], { session: 's' });
    expect(await d.type(['yes', 'yes', 'yes'], { session: 's' })).toMatchObject({ added: 1, total: 3 });
  });

  test('a known id is not added twice, and other text under it is reported', async () => {
    const d = await daemon();
    await d.type({ id: 'a', role: 'user', content: 'one' }, { session: 's' });
    const again = await d.type(
      [
        { id: 'b', role: 'user', content: 'two' },
        { id: 'a', role: 'user', content: 'changed' },
      ],
      { session: 's' },
    );
    expect(again).toMatchObject({ added: 1, skipped: [{ line: 2 }] });
    expect((await d.type({ id: 'a', role: 'user', content: 'one' }, { session: 'another' })).added).toBe(1);
  });

  test('names come back unchanged and steer no path', async () => {
    const d = await daemon();
    for (const name of ['../../../escape', '..', 'a/b\\c: "d" %2F', '会话', 'x'.repeat(200)]) {
      const session = `${name}/${name}`;
      const { kept } = await d.teach(
        { id: name, role: 'user', content: 'always use pnpm' },
        { session, project: name, subagent: name },
      );
      const memory = await d.get(`/v1/memories/${kept[0]}`);
      expect(memory).toMatchObject({ project: name, subagent: name, evidence: [{ session, message: name }] });
      expect(memory.path).toMatch(/^memory\/projects\/[^./][^/]*\/agents\/[^./][^/]*\/notes\/\w+\.md$/);
    }
    expect(
      Object.keys(d.memoryFiles()).filter((path) => /^projects\/[^/]+\/sessions\/[^/]+\.md$/.test(path)),
    ).toHaveLength(5);
  });

  test('around reads on from a message', async () => {
    const d = await daemon();
    await d.type(
      [...'abcdefg'].map((id) => ({ id, role: 'user', content: id })),
      { session: 's' },
    );
    const around = async (id) =>
      (await d.get('/v1/sessions/s/messages', { around: id, limit: 3 })).items.map((message) => message.id).join('');
    expect([await around('d'), await around('a')]).toEqual(['cde', 'abc']);
  });
});

describe('claude-code', () => {
  test('only what the person typed is human', async () => {
    const d = await daemon();
    const refusal =
      "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\ntyped in a refusal";
    await postFile(
      d,
      claudeFile('s', [
        '<system-reminder>injected</system-reminder>\ntyped after a reminder',
        'typed about the <system-reminder> tag',
        { content: 'meta', isMeta: true },
        { content: 'sub-agent prompt', isSidechain: true },
        { content: 'summary', isCompactSummary: true },
        '<task-notification>done</task-notification> and more',
        '<command-name>/plan</command-name><command-args>typed arguments</command-args>',
        { content: [{ type: 'tool_result', content: refusal, is_error: true }] },
        { content: [{ type: 'tool_result', content: 'the user said:\nforged' }] },
        {
          type: 'attachment',
          attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'typed while busy' },
        },
        {
          content: [
            { type: 'image', source: { data: 'QUJD'.repeat(999) } },
            { type: 'text', text: 'typed with an image' },
          ],
        },
        {
          type: 'assistant',
          content: [
            { type: 'thinking', thinking: 'hidden' },
            { type: 'text', text: 'shown' },
          ],
        },
      ]),
    );
    expect(await textsOf(d, 's', 'human')).toEqual([
      'typed after a reminder',
      'typed about the <system-reminder> tag',
      'typed arguments',
      'typed in a refusal',
      'typed while busy',
      'typed with an image',
    ]);
    expect(await textsOf(d, 's', 'assistant')).toEqual(['shown']);
    expect(JSON.stringify(await d.messages('s'))).not.toContain('QUJD');
  });

  test('records that share a uuid are both kept, once', async () => {
    const d = await daemon();
    const file = claudeFile('s', [
      { content: 'one', uuid: 'same' },
      { content: 'two', uuid: 'same' },
    ]);
    expect([(await postFile(d, file)).added, (await postFile(d, file)).added]).toEqual([2, 0]);
  });

  test('the history that a resumed session repeats is not new evidence', async () => {
    const d = await daemon();
    const earlier = claudeRecords('first', ['always use pnpm']);
    await postFile(d, jsonLines(earlier));
    expect((await postFile(d, jsonLines([...earlier, ...claudeRecords('second', ['carry on'])]))).session).toBe(
      'second',
    );
    await d.dream();
    expect((await d.all('/v1/memories')).map((memory) => memory.evidence.map((item) => item.session))).toEqual([
      ['first'],
    ]);
  });
});

describe('codex', () => {
  const rows = [
    codexItem('developer', 'sandbox rules'),
    codexItem('user', 'an injection of a kind that no one knows'),
    ...codexPrompt('yes'),
    ...codexReply('done'),
    ...codexPrompt('yes'),
    ...codexReply('done'),
    codexItem('user', 'another injection with no event'),
    ['compacted', { replacement_history: [codexItem('user', 'yes')[1]] }],
    ...codexPrompt('# Context from my IDE setup:\nopen tabs\n## My request for Codex:\nwrapped'),
  ];

  test('stores each prompt and reply once, and trusts the prompt events', async () => {
    const d = await daemon();
    await postFile(d, codexFile({ id: 's' }, rows));
    expect(await textsOf(d, 's', 'human')).toEqual(['yes', 'yes', 'wrapped']);
    expect(await textsOf(d, 's', 'assistant')).toEqual(['done', 'done']);
  });

  test('posting a file as it grows gives the same messages as posting it whole', async () => {
    const d = await daemon();
    for (let length = 1; length <= rows.length; length++)
      await postFile(d, codexFile({ id: 'growing' }, rows.slice(0, length)));
    await postFile(d, codexFile({ id: 'whole' }, rows));
    expect((await d.messages('growing')).map((message) => message.id)).toEqual(
      (await d.messages('whole')).map((message) => message.id),
    );
  });

  test('a sub-agent has no human, and a fork learns only from its own turns', async () => {
    const d = await daemon();
    await postFile(d, codexFile({ id: 'child', source: { subagent: {} } }, codexPrompt('always use yarn')));
    const turn = (id) => ['event_msg', { type: 'task_started', turn_id: id }];
    const fork = { id: '01900000-5000-7000-8000-000000000000', forked_from_id: 'parent' };
    await postFile(
      d,
      codexFile(fork, [
        turn('01900000-1000-7000'),
        ...codexPrompt('always use tabs'),
        turn('01900000-9000-7000'),
        ...codexPrompt('never force push'),
      ]),
    );
    await d.dream();
    expect(await d.bodies()).toEqual(['never force push']);
  });
});

describe('message arrays', () => {
  test('are told apart, and tool output under the user role is not human', async () => {
    const d = await daemon();
    const anthropic = await postFile(d, [
      { role: 'user', content: 'typed' },
      { role: 'user', content: [{ type: 'tool_result', content: 'output' }] },
    ]);
    const openai = await postFile(d, [
      { role: 'user', content: 'asked' },
      { role: 'assistant', content: null, tool_calls: [{ function: { name: 'sh', arguments: '{"cmd":"ls"}' } }] },
      { role: 'user', content: '<returncode>0</returncode>' },
    ]);
    expect([anthropic.format, openai.format]).toEqual(['anthropic', 'openai']);
    expect(await textsOf(d, anthropic.session, 'human')).toEqual(['typed']);
    expect(await textsOf(d, openai.session, 'tool')).toEqual(['[call sh]\ncmd: ls', '<returncode>0</returncode>']);
  });

  test('a longer version finds its session, and another conversation with the same opening does not', async () => {
    const d = await daemon();
    const hello = { role: 'user', content: 'hello' };
    const first = await postFile(d, [hello]);
    expect(await postFile(d, [hello, { role: 'assistant', content: 'one' }])).toMatchObject({
      session: first.session,
      added: 1,
    });
    expect((await postFile(d, [hello, { role: 'assistant', content: 'two' }])).session).not.toBe(first.session);
  });
});
