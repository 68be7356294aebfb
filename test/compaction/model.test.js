import { expect, test } from 'vitest';
import { assistant, cached, call, filler, fitterOf, result, turn, turns, user } from '../support/conversations.js';
import { daemon, filesUnder } from '../support/daemon.js';
import { blocksOf, faultsIn, messagesServer } from '../support/messages-server.js';

const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const NEXT = user('What next?');
const json = JSON.stringify;
const SECTIONS = ['Title', 'Current state', 'Task specification', 'Workflow', 'Learnings', 'Worklog'];
const NOTE = SECTIONS.map((name) => `# ${name}\nThe model on ${name}.`).join('\n');
const SUMMARY =
  '<analysis>Scratch, then <summary> tags.</analysis>\n<summary>1. Requests and intent: export invoices</summary>';

const asksForSummary = ({ messages }) => json(messages.at(-1)).includes('<analysis>');
const headOf = ({ messages }) => messages[0].content[0].text;
/** Turns in which the user says more than a note can hold. */
const wordy = (count, tokens, from = 0) =>
  Array.from({ length: count }, (_, at) => [user(filler(tokens, `ask${from + at}`)), assistant('Noted.')]).flat();
const read = (name, content) => [
  user(`Open ${name}`),
  assistant([call(`r${name}${content.length}`, 'Read', { file_path: `src/${name}.ts` })]),
  user([result(`r${name}${content.length}`, content)]),
  assistant('Read it.'),
];

/** Without `note`, the model's note never arrives. */
async function setUp({ summary = { text: SUMMARY }, note = { hang: true }, env } = {}) {
  const server = await messagesServer((request) => (asksForSummary(request) ? summary : note));
  const settings = { ...server.env, DREAMD_MODEL_EXTRACT: 'small', DREAMD_MODEL_DREAM: 'large', ...env };
  const d = await daemon({ env: settings });
  return { d, server, settings, summaries: () => server.requests.filter(asksForSummary) };
}

test('the model keeps the note in the background, from redacted text, and the swap waits for no call', async () => {
  const { d, server, summaries } = await setUp({ note: { text: NOTE } });
  const history = [...turn('a', 10, `Never touch billing. My token is ${SECRET}`), ...turns(6)];
  await fitterOf(d)([...history, NEXT]);
  await expect.poll(async () => (await d.get('/v1/sessions/s/note')).text).toContain('The model on Learnings.');
  expect(server.requests).toMatchObject([{ model: 'small' }]);

  server.script = () => ({ hang: true });
  const fitted = await fitterOf(d)([...history, NEXT, assistant('Tests.'), ...turns(20, 1000, 6), NEXT]);
  expect([fitted.applied, summaries()]).toEqual([['note'], []]);
  expect(headOf(fitted)).toMatch(/The model on Current state[\s\S]*Never touch billing[\s\S]*look at part 7/);
  expect(server.requests).toHaveLength(1);
  await fitterOf(d)([...fitted.messages, assistant('Docs.'), NEXT]);
  await expect.poll(() => server.requests).toHaveLength(2);
  expect(json(server.requests[1])).toMatch(/The model on Worklog.*look at part 6/);
  expect(json(server.requests[1])).not.toContain('look at part 5');
  expect(json(server.requests)).not.toContain(SECRET);
});

test('when the note is not enough, a fork of the same prefix writes the summary, and files and memory come back', async () => {
  const { d, summaries } = await setUp({ env: { DREAMD_MODEL_DAILY_TOKENS: '5000000' } });
  await d.remember('Invoices are numbered per tenant');
  const tools = [{ name: 'Read', description: 'Reads a file', input_schema: { type: 'object' } }];
  const fit = fitterOf(d, 's', { window: 200_000, system: 'You are a coding agent.', tools, model: 'the-callers' });
  const history = [
    ...turn('a', 10, 'Never touch billing.'),
    ...[...'abcd'].flatMap((name) => read(name, `old body of ${name}`)),
    ...read('e', `key ${SECRET}\n${filler(9000, 'e')}`),
    ...read('f', 'body of f'),
    ...read('b', 'newer body of b!'),
    ...wordy(13, 10_000),
    NEXT,
  ];
  const first = await fit(history);
  const next = [...first.messages, assistant('Tests.'), ...wordy(2, 10_000, 13), NEXT];
  const fitted = await fit(next);
  expect([first.applied, fitted.applied]).toEqual([['persist'], ['summary']]);
  expect(fitted.tokens.after).toBeLessThanOrEqual(90_000);
  expect(faultsIn({ model: 'm', max_tokens: 1, messages: fitted.messages })).toEqual([]);

  const [request] = summaries();
  expect(request).toMatchObject({ model: 'the-callers', tools, system: [{ text: 'You are a coding agent.' }] });
  expect(cached(request.messages.slice(0, -1))).toEqual(cached(JSON.parse(json(next).replace(SECRET, '[REDACTED]'))));
  expect(blocksOf(request.messages.at(-1).content)[0].text.match(/^\d\. /gm)).toHaveLength(9);

  const head = headOf(fitted);
  expect(head).toMatch(/\n\n1\. Requests and intent: export invoices\n\n\[user\] Never touch billing/);
  expect(head).toContain('Invoices are numbered per tenant');
  expect(head).not.toMatch(/Scratch|analysis|old body of [ab]/);
  const files = [...head.matchAll(/<file path="src\/(\w).ts">[\s\S]*?<\/file>/g)];
  expect(files.map(([, name]) => name)).toEqual([...'bfedc']);
  expect(files[2][0].length).toSatisfy((length) => length > 19_000 && length <= 20_000);
  expect(json(filesUnder(d.home))).not.toContain(SECRET);

  const full = await fit([...history, ...next.slice(first.messages.length)]);
  expect([full.messages, summaries().length]).toEqual([fitted.messages, 1]);
});

test('a history that is over the window is forked within it, and an overlong summary is cut to fit', async () => {
  const { d, summaries } = await setUp({ summary: { text: filler(40_000, 'gist') } });
  const fitted = await fitterOf(d)([...wordy(60, 1000), NEXT]);
  expect([fitted.applied, fitted.tokens.after <= 12_000]).toEqual([['summary'], true]);
  expect(headOf(fitted)).toContain('The rest of the summary had no room');
  expect(json(summaries()[0].messages).length / 4).toBeLessThan(25_000);
});

test.each([
  ['an error', { status: 400 }],
  ['scratch text alone', { text: '<analysis>Let me think' }],
  ['a tool call', { text: 'I will look.', calls: [['Read', {}]] }],
])('after %s three times in a row the model is not asked again, and the note stands in', async (_, summary) => {
  let { d, settings, summaries } = await setUp({ summary });
  let messages = [];
  for (let round = 0; round < 5; round++) {
    const fitted = await fitterOf(d)([...messages, ...wordy(20, 1000, round * 20), NEXT]);
    expect(fitted.applied).toEqual(['note']);
    messages = [...fitted.messages, assistant('Tests.')];
    // A restart resets the model's breaker, and must not reset this count.
    await d.stop();
    d = await daemon({ home: d.home, env: settings });
  }
  expect(summaries()).toHaveLength(3);
});

test('notes without their headings are given up on, and do not keep the summary from being asked for', async () => {
  const { d, server } = await setUp({ note: { text: 'Sure, here is a note.' } });
  let fitted = { applied: [] };
  for (let count = 1; fitted.applied.length === 0; count++) fitted = await fitterOf(d)([...wordy(count, 500), NEXT]);
  expect([fitted.applied, server.requests.length]).toEqual([['summary'], 4]);
  expect((await d.get('/v1/sessions/s/note')).text).not.toContain('Sure');
});

test('a purged memory leaves the summary that brought it back, and the caller can still carry on', async () => {
  const { d } = await setUp();
  const { id } = await d.remember('The vault is called nightjar');
  const { messages } = await fitterOf(d)([...wordy(22, 1000), NEXT]);
  expect(json(messages)).toContain('nightjar');
  await d.delete(`/v1/memories/${id}?purge=true`);
  const next = [...messages, assistant('Tests.'), user('Go on')];
  expect((await fitterOf(d)(next)).messages).toEqual(next);
  expect(json(filesUnder(d.home))).not.toContain('nightjar');
});

test('a session that is forgotten while its summary is being written leaves nothing', async () => {
  const { d, summaries } = await setUp({ summary: { hang: true } });
  const pending = d.send('POST', '/v1/sessions/s/fit', { window: 32_000, messages: [...wordy(22, 1000), NEXT] });
  await expect.poll(summaries).toHaveLength(1);
  await d.delete('/v1/sessions/s');
  expect((await pending).status).toBe(409);
  expect([await d.all('/v1/sessions'), json(filesUnder(d.home)).includes('ask3')]).toEqual([[], false]);
});
