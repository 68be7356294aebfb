import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assistant, call, filler, fitterOf, result, text, turn, turns, user } from '../support/conversations.js';
import { daemon, daemonProcess, filesUnder } from '../support/daemon.js';

const NEXT = user('What next?');
const json = JSON.stringify;
const chat = (...texts) => texts.map((said, at) => (at % 2 ? assistant(said) : user(said)));
const stored = async (d) => (await d.messages('s')).map((message) => message.text);

test('what is compacted away is found and learned, once, and the note teaches nothing', async () => {
  const d = await daemon();
  const first = await fitterOf(d)([...turn('zebra', 500, 'Always use pnpm in this repo.'), ...turns(30), NEXT]);
  await fitterOf(d)([...first.messages, assistant('Tests.'), user('Go on')]);
  await d.extract('s');
  expect(json(first.messages)).not.toContain('outzebra');
  expect((await d.get('/v1/search', { q: 'outzebra' })).hits).toMatchObject([{ session: 's' }]);
  expect(await d.all('/v1/memories')).toMatchObject([{ body: expect.stringContaining('pnpm'), evidence: [{}] }]);
  expect(await stored(d)).toHaveLength(31 * 4 + 3);

  await d.post('/v1/transcripts', { session: 'posted', project: 'other', messages: first.messages });
  expect((await d.extract('posted')).kept).toEqual([]);
});

test.each([
  ['repeats itself', [chat('yes', 'ok', 'yes'), chat('yes', 'ok', 'yes', 'ok', 'yes')], 'yes ok yes ok yes'],
  ['rewinds', [chat('a', 'b', 'c', 'd', 'e'), chat('a', 'b', 'x'), chat('a', 'b', 'x', 'y', 'e')], 'a b c d e x y e'],
  ['goes back to a branch', [chat('a', 'b', 'c'), chat('a', 'b', 'x'), chat('a', 'b', 'c', 'd', 'e')], 'a b c x d e'],
  [
    'edits an early message',
    [chat('a', 'b', 'c', 'd', 'e'), chat('x', 'b', 'c', 'd', 'e', 'f', 'g')],
    'a b c d e x f g',
  ],
  ['edits the last but one', [chat('a', 'b', 'c'), chat('a', 'x', 'c', 'd', 'e')], 'a b c x d e'],
  ['drops its oldest turns', [chat('yes', 'b', 'c', 'd', 'e'), chat('c', 'd', 'e', 'f', 'yes')], 'yes b c d e f yes'],
])('a caller that %s has each message stored once', async (_, calls, expected) => {
  const d = await daemon();
  for (const messages of calls) expect((await fitterOf(d)(messages)).messages).toEqual(messages);
  expect((await stored(d)).join(' ')).toBe(expected);
});

test('a reminder that moves, or thinking that is dropped, makes no new message, but a changed result is stored', async () => {
  const d = await daemon();
  const fit = fitterOf(d);
  const thought = { type: 'thinking', thinking: 'Hmm', signature: 'x' };
  await fit([user([text('Run it'), text('<system-reminder>Be brief</system-reminder>')])]);
  await fit([user('Run it'), assistant([thought, call('t')]), user([result('t', 'exit 1'), text('Well?')])]);
  await fit([user('Run it'), assistant([call('t')]), user([result('t', 'exit 0'), text('Well?')])]);
  expect(
    (await stored(d)).filter((said) => /^(Run|exit|Well|\[call)/.test(said)).map((said) => said.slice(0, 6)),
  ).toEqual(['Run it', '[call ', 'exit 1', 'Well?', 'exit 0']);
});

test('after a rewind, neither the result nor the note tells of the branch that was left', async () => {
  const d = await daemon();
  const start = turns(2);
  await fitterOf(d)([...start, ...turn('x', 100, 'Drop the orders table'), ...turns(30, 1000, 2), NEXT]);
  expect((await fitterOf(d)([...start, NEXT])).messages).toEqual([...start, NEXT]);
  const other = await fitterOf(d)([...start, ...turns(30, 1000, 50), NEXT]);
  expect(other.applied).toEqual(['note']);
  expect(json([other.messages, await d.get('/v1/sessions/s/note')])).not.toContain('orders table');
});

test('a call whose answer was lost can be sent again, from an earlier result', async () => {
  const d = await daemon();
  const first = await fitterOf(d)([...turns(30), NEXT]);
  const next = [...first.messages, assistant('Tests.'), ...turns(15, 1000, 30), NEXT];
  const lost = await fitterOf(d)(next);
  const total = (await stored(d)).length;
  expect([lost.applied, (await fitterOf(d)(next)).messages]).toEqual([['note'], lost.messages]);
  expect(await stored(d)).toHaveLength(total);
});

test('concurrent calls on one session store each message once', async () => {
  const d = await daemon();
  const history = [...turns(30), NEXT];
  const lengths = [121, 41, 121, 81, 5, 121];
  const answers = await Promise.all(lengths.map((length) => fitterOf(d)(history.slice(0, length))));
  expect(answers.map(({ messages }) => messages.at(-1))).toEqual(lengths.map((length) => history[length - 1]));
  expect(await stored(d)).toHaveLength(history.length);
});

test('an acknowledged result can be carried on from after kill -9', async () => {
  const d = await daemonProcess();
  const first = await fitterOf(d)([...turns(30), ...turn('log', 9000), NEXT]);
  await d.kill();
  const again = await daemonProcess({ home: d.home });
  const next = [...first.messages, assistant('Tests.'), user('Go on')];
  expect(await fitterOf(again)(next)).toMatchObject({ messages: next, applied: [] });
  expect(await stored(again)).toHaveLength(31 * 4 + 3);
  expect((await again.get('/v1/sessions/s/tool-results/tlog')).text).toBe(filler(9000, 'outlog'));
});

test('a secret that was named once stays off the disk when it comes bare in later calls, and private text does too', async () => {
  const d = await daemon();
  const history = chat('The password is Tr0ub4dor-991 <private>my diagnosis</private>', 'Noted.', 'Go on');
  await fitterOf(d)(history);
  await d.stop();
  const again = await daemon({ home: d.home });
  history.push(assistant([call('t')]), user([result('t', `tried Tr0ub4dor-991\n${filler(6000)}`)]));
  history.push(assistant('It took Tr0ub4dor-991 at once.'), ...turns(30), NEXT);
  expect((await fitterOf(again)(history)).applied).toEqual(['note']);
  expect(again.read('tool-results/s/t.txt')).toMatch(/^tried \[REDACTED\]/);
  expect(json(filesUnder(d.home))).not.toMatch(/Tr0ub4dor|diagnosis/);
});

test('forgetting a session erases its results, note and state, and sending it again brings none of it back', async () => {
  const d = await daemon();
  const history = [...turn('quokka', 9000, 'Look at the wombat ledger'), ...turns(30), NEXT];
  await fitterOf(d)(history);
  await d.context({ project: 'shop', recent: 1 });
  await d.delete('/v1/sessions/s');
  expect(existsSync(d.path('tool-results/s'))).toBe(false);
  for (const route of ['note', 'tool-results/tquokka'])
    expect((await d.send('GET', `/v1/sessions/s/${route}`)).status).toBe(404);
  expect(json(filesUnder(d.home))).not.toMatch(/quokka|wombat/);
  await fitterOf(d)(history);
  await d.stop();
  expect(json(filesUnder(d.home))).not.toMatch(/quokka|wombat/);
});

test('a new session in the project sees at once where the last one stopped, with no tool output', async () => {
  const d = await daemon();
  const todos = [{ content: 'Wire up the exporter', status: 'in_progress' }];
  await fitterOf(d)([
    user('Build the invoice export'),
    assistant([call('a', 'Edit', { file_path: 'src/invoice.ts' }), call('b', 'TodoWrite', { todos })]),
    user([result('a', 'Error: zebra stripes', { is_error: true }), result('b', 'ok')]),
    assistant('The parser is written and the exporter is next.'),
  ]);
  const context = await d.context({ project: 'shop', recent: 1, session: 'new' });
  for (const part of ['Build the invoice export', 'exporter is next', 'Left to do: Wire up the exporter', 'invoice.ts'])
    expect(context).toContain(part);
  expect(context).not.toContain('zebra');
  expect(await d.context({ project: 'other', recent: 1 })).toBe('');
});
