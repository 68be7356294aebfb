import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseTranscript } from '../../src/ingest/parse.js';
import { splitJson } from '../../src/ingest/split-json.js';
import { redact } from '../../src/text/redact.js';
import { daemonProcess, tempFolder, write } from '../support/daemon.js';
import { fuzz } from '../support/fuzz.js';
import { messagesServer } from '../support/messages-server.js';
import { byKind } from '../support/model.js';
import { claudeFile, claudeRecords, jsonLines } from '../support/transcripts.js';

const MIB = 2 ** 20;

test('the pieces of a JSON value make up that value, wherever its chunks end', () =>
  fuzz(
    500,
    fc.property(fc.array(fc.jsonValue()), fc.jsonValue(), fc.integer({ min: 1, max: 9 }), (messages, other, size) => {
      const text = JSON.stringify({ before: [other], messages, after: { messages: [other] } }, null, size % 3);
      const pieces = [...splitJson(text.match(new RegExp(`[^]{1,${size}}`, 'gu')))];
      const frame = JSON.parse(pieces.pop().frame);
      expect(frame.messages).toEqual([]);
      expect({ ...frame, messages: pieces.flatMap((piece) => JSON.parse(`[${piece.messages}]`)) }).toEqual(
        JSON.parse(text),
      );
    }),
  ));

describe('a long transcript that is one value', () => {
  async function read(text) {
    const messages = [];
    const sink = { facts: {}, add: (message) => messages.push(message), skip() {}, countUnknown() {} };
    const format = await parseTranscript(Readable.from([Buffer.from(text)]), { tempFolder: tempFolder() }, sink);
    return { format, facts: sink.facts, messages };
  }
  const TEXTS = Array.from({ length: 900 }, (_, nth) => `${nth} "],\\ \uFEFF😀 ${'word '.repeat(400)}.`);
  const chat = (texts) => texts.map((content) => ({ role: 'user', content }));
  const call = { role: 'assistant', tool_calls: [{ function: { name: 'sh', arguments: '{}' } }] };

  test.each([
    ['dreamd', (texts) => JSON.stringify({ messages: chat(texts), session: 'named-last' })],
    ['anthropic', (texts) => JSON.stringify({ messages: chat(texts), system: 'be brief' }, null, 2)],
    ['openai', (texts) => JSON.stringify({ session: 's', messages: [...chat(texts), call] })],
    ['openai', (texts) => jsonLines(chat(texts))],
    ['claude-code', (texts) => JSON.stringify(claudeRecords('s', texts))],
    [
      'gemini',
      (texts) =>
        JSON.stringify({
          sessionId: 's',
          projectHash: 'h',
          messages: texts.map((content) => ({ type: 'user', content })),
        }),
    ],
    [
      'opencode',
      (texts) =>
        JSON.stringify({
          info: { id: 'ses_1' },
          messages: texts.map((text) => ({ info: { role: 'user' }, parts: [{ type: 'text', text }] })),
        }),
    ],
  ])('reads as a short one does: %s', async (format, transcriptOf) => {
    const typed = ({ messages }) => messages.filter(({ origin }) => origin === 'human');
    const [long, short] = [await read(transcriptOf(TEXTS)), await read(transcriptOf(TEXTS.slice(0, 400)))];
    expect([long.format, long.facts, long.messages.length - short.messages.length]).toEqual([format, short.facts, 500]);
    expect(typed(long).slice(0, 400)).toEqual(typed(short));
    expect(typed(long).map(({ text }) => text)).toEqual(TEXTS);
  });

  test.each([
    ['cut off', (text) => text.slice(0, -9)],
    ['broken in the middle', (text) => text.replace('"content":"500', 'oops')],
    ['followed by more', (text) => `${text} x`],
  ])('is refused if it is %s', (_, damage) =>
    expect(read(damage(JSON.stringify(chat(TEXTS))))).rejects.toMatchObject({ code: 'invalid_json' }),
  );
});

test('a secret is found where two sections of a long text meet', () => {
  for (const back of [0, 5, 14]) {
    const before = `${'a '.repeat(256 * 1024).slice(back + 1)}\n`;
    expect(redact(`${before}PASSWORD=x9y8z7w6\nend`)).toBe(`${before}PASSWORD=[REDACTED]\nend`);
  }
});

// `npm run bench:heap` has these at full size.
test('a heap of 64 MiB takes more than fits into it, and refuses by name what cannot be streamed', async () => {
  const d = await daemonProcess({ nodeArguments: ['--max-old-space-size=64'] });
  const message = (mebibytes) => ({ role: 'system', content: `— ${'.'.repeat(mebibytes * MIB)}` });
  const value = JSON.stringify({ messages: Array(50).fill(message(1)), session: 's' });
  expect(await d.post('/v1/transcripts', value)).toMatchObject({ added: 50 });
  expect((await d.extract('s')).read).toBe(50);
  const page = await d.get('/v1/sessions/s/messages');
  expect([page.items.length < 50, page.next]).toEqual([true, expect.any(String)]);
  expect(await d.post('/v1/transcripts', claudeFile('lines', ['before', message(40).content, 'after']))).toMatchObject({
    added: 2,
    skipped: [{ line: 2, reason: 'One line is over the limit of 4 MiB.' }],
  });

  const path = `${tempFolder()}/MEMORY.md`;
  write(path, message(40).content);
  for (const [route, body, cause] of [
    ['/v1/transcripts', { messages: [message(40)] }, 'One message is over the limit of 4 MiB'],
    ['/v1/transcripts', `# aider chat started at 2026-01-01 10:00:00\n${'some words\n'.repeat(MIB)}`, '4 MiB'],
    ['/v1/sessions/s/fit', { window: 1000, messages: [message(30)] }, '8 MiB'],
    ['/v1/sessions/s/fit', { window: 1000, messages: Array(MIB).fill({}) }, 'values'],
    ['/v1/memories/import', { path }, '256 KiB'],
  ])
    expect(await d.send('POST', route, body)).toMatchObject({
      status: 413,
      body: { error: { message: expect.stringContaining(cause) } },
    });
});

test('a model reads a session that is larger than the heap', async () => {
  const server = await messagesServer(byKind({}));
  const d = await daemonProcess({ env: { ...server.env, NODE_OPTIONS: '--max-old-space-size=256' } });
  const reply = { type: 'assistant', content: 'The build is slow — see the log.\n'.repeat(400_000) };
  await d.post('/v1/transcripts?project=shop', claudeFile('s', ['fix it', ...Array(7).fill(reply), 'thanks']));
  expect(await d.dream()).toMatchObject({ status: 'completed', warnings: [] });
  expect((await d.get('/v1/sessions/s')).receipts).toMatchObject([{ engine: 'model', read: 9 }]);
});
