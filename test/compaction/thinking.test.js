import Anthropic from '@anthropic-ai/sdk';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { assistant, call, filler, fitterOf, result, text, thinking, turns, user } from '../support/conversations.js';
import { daemon } from '../support/daemon.js';
import { API_KEY, blocksOf, faultsIn, messagesServer, signed } from '../support/messages-server.js';

const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const COLD = { lastCallAt: '2020-01-01T00:00:00Z' };
const faultsOf = (messages, more) => faultsIn({ model: 'm', max_tokens: 1, messages, ...more });
const thoughtsIn = (messages) =>
  messages.flatMap(({ content }) => blocksOf(content)).flatMap((block) => block.thinking?.split('\n')[0] ?? []);
const answer = (messages, blocks) => [...messages, assistant(signed({ messages }, blocks))];

/** An agent that fits before each model call, and whose model thinks in each answer. */
class Agent {
  history = [user('Never touch billing. Check every part.')];
  steps = 0;

  constructor(d, style, fields) {
    Object.assign(this, { d, style, fields });
  }

  async fit(fields) {
    const fitted = await fitterOf(this.d, 's', this.fields)(this.history, fields);
    expect(faultsOf(fitted.messages)).toEqual([]);
    this.read = fitted.messages;
    if (this.style === 'carrying on') this.history = fitted.messages;
    return fitted;
  }

  reply(blocks, next) {
    this.history = [...this.history, assistant(signed({ messages: this.read }, blocks)), user(next)];
  }

  async step({ output = 100, thought = 0, ...fields } = {}) {
    const fitted = await this.fit(fields);
    const id = `t${this.steps++}`;
    this.reply([thinking(`${id}\n${filler(thought)}`), call(id)], [result(id, filler(output, id))]);
    return fitted;
  }

  async run(count, fields) {
    const results = [];
    while (results.length < count) results.push(await this.step(fields));
    return results;
  }
}

test('the scripted server refuses thinking behind a changed prefix or a gap, and nothing else', () => {
  let messages = [user('Go')];
  for (const word of ['a', 'b', 'c']) messages = [...answer(messages, [thinking(word), text(word)]), user('On')];
  const without = (...indexes) =>
    messages.map((message, at) => (indexes.includes(at) ? assistant(message.content.slice(1)) : message));
  const marked = messages.with(0, user([{ ...text('Go'), cache_control: { type: 'ephemeral' } }]));
  for (const valid of [messages, marked, without(1), without(5), without(1, 3, 5)]) expect(faultsOf(valid)).toEqual([]);
  expect(faultsOf(without(3))).toEqual([expect.stringMatching(/^messages\.5\.content\.0: .* different conversation/)]);
  expect(faultsOf(messages.with(2, user('Edited')))).toHaveLength(2);
  expect(faultsOf(messages.slice(2))).toHaveLength(2);
  expect(faultsOf(messages, { system: 'New' })).toHaveLength(3);
  expect(faultsOf(messages, { tools: [{ name: 'new' }] })).toHaveLength(3);
});

describe.each(['full history', 'carrying on'])('with %s', (style) => {
  test('a note drops the thinking that stays behind it, and later thinking is kept, after a restart too', async () => {
    const agent = new Agent(await daemon(), style);
    let [notes, expected] = [0, []];
    while (notes < 2) {
      const { applied, messages, thinkingDropped } = await agent.step({ output: 3000 });
      if (applied.includes('note')) {
        [notes, expected] = [notes + 1, []];
        expect(thinkingDropped).toBeGreaterThan(0);
        await agent.d.stop();
        agent.d = await daemon({ home: agent.d.home });
      }
      expect(thoughtsIn(messages)).toEqual(expected);
      expected.push(`t${agent.steps - 1}`);
    }
  });

  test('a result that is persisted before the model reads it costs no thinking', async () => {
    const [, , last] = await new Agent(await daemon(), style).run(3, { output: 9000 });
    expect([thoughtsIn(last.messages), last.thinkingDropped]).toEqual([['t0', 't1'], 0]);
  });

  test('clearing drops the thinking after the first cleared result, and keeps that before it', async () => {
    const agent = new Agent(await daemon(), style);
    await agent.run(8);
    const cold = await agent.step(COLD);
    expect([cold.applied, thoughtsIn(cold.messages), cold.thinkingDropped]).toEqual([['micro'], ['t0'], 7]);
    expect(thoughtsIn((await agent.step()).messages)).toEqual(['t0', 't8']);
  });

  test('the messages that are kept at the very start keep their thinking, and other kept ones lose it', async () => {
    const agent = new Agent(await daemon(), style);
    await agent.run(6, { output: 3000 });
    await agent.fit();
    agent.reply([thinking('done'), text('All is checked.')], 'Now the totals');
    const { applied, messages, keep } = await agent.step({ keep: [0, 1, 5], window: 24_000 });
    expect([applied, thoughtsIn(messages)]).toEqual([['note'], ['t0']]);
    expect(messages[keep[2]]).toEqual(assistant([call('t2')]));
  });

  test('a result that must be persisted after the model has read it drops the thinking behind it', async () => {
    const agent = new Agent(await daemon(), style);
    await agent.fit();
    agent.reply([thinking('first'), call('a')], [result('a', filler(4500)), text('Mind the totals')]);
    await agent.step();
    const { applied, messages } = await agent.step({ window: 5000 });
    expect([applied.includes('snip'), thoughtsIn(messages).includes('t0')]).toEqual([true, false]);
  });

  test('where thinking fills the window, it goes alone and every turn stays', async () => {
    const agent = new Agent(await daemon(), style);
    const fitted = (await agent.run(8, { thought: 3000 })).find(({ applied }) => applied.length > 0);
    expect([fitted.applied, fitted.messages.length, thoughtsIn(fitted.messages)]).toEqual([['micro'], 15, []]);
    expect(thoughtsIn((await agent.step()).messages)).toEqual(['t7']);
  });

  test("an answer whose thinking alone overflows still fits, whatever the API's count of it", async () => {
    const agent = new Agent(await daemon(), style);
    await agent.fit();
    agent.reply([thinking('Summed up'), call('a')], [result('a', filler(4000)), text(filler(10_000))]);
    const { tokens, messages } = await agent.fit({ usage: { input_tokens: 30, output_tokens: 19_000 } });
    expect([tokens.before > 24_000, tokens.after < 15_000, messages.length]).toEqual([true, true, 3]);
  });

  test('an answer of thinking alone is not left empty, and is not stored as something that was said', async () => {
    const agent = new Agent(await daemon(), style);
    await agent.run(7);
    await agent.fit();
    agent.reply([thinking('Cut off'), { type: 'redacted_thinking' }], 'Go on');
    expect((await agent.step(COLD)).messages.at(-2)).toEqual(assistant([text('[Thinking left out]')]));
    expect(thoughtsIn((await agent.step()).messages)).toEqual(['t0', 't7']);
    expect(JSON.stringify(await agent.d.messages('s'))).not.toContain('Thinking left out');
  });

  test('a conversation that an earlier version compacted with its thinking goes on', async () => {
    const agent = new Agent(await daemon(), 'full history');
    await agent.run(7, { output: 3000 });
    const { applied, messages } = await agent.fit();
    expect(applied).toEqual(['note']);
    await agent.d.stop();
    const db = new Sqlite(agent.d.path('dreamd.db'));
    const state = JSON.parse(db.prepare('SELECT state FROM fit_states').pluck().get());
    state.entries = state.entries.map(({ prefix, nextPrefix, thinkingDropped, ...entry }) => entry);
    db.prepare('UPDATE fit_states SET state = ?').run(JSON.stringify(state));
    db.close();
    if (style === 'carrying on') agent.history = [...messages.slice(0, -4), ...agent.history.slice(-4)];
    agent.d = await daemon({ home: agent.d.home });
    expect((await agent.fit()).messages).toEqual(messages);
  });
});

test('`keep` that brings a result back, and an edit of the history, drop the thinking behind them', async () => {
  const agent = new Agent(await daemon(), 'full history');
  await agent.run(2);
  await agent.step({ output: 6000 });
  await agent.run(2);
  expect(thoughtsIn((await agent.step({ keep: [6] })).messages)).toEqual(['t0', 't1', 't2']);
  agent.history[0] = user('Never touch payroll. Check every part.');
  expect(thoughtsIn((await agent.step()).messages)).toEqual([]);
  expect(thoughtsIn((await agent.step()).messages)).toEqual(['t6']);
});

test('a rewind, or a caller that takes out its oldest thinking, keeps the rest', async () => {
  const agent = new Agent(await daemon(), 'full history');
  await agent.run(4);
  agent.history = agent.history.slice(0, 7).with(1, assistant([call('t0')]));
  expect(thoughtsIn((await agent.step()).messages)).toEqual(['t1', 't2']);
  expect(thoughtsIn((await agent.step()).messages)).toEqual(['t1', 't2', 't4']);
});

test('in a history that comes all at once, thinking stays up to the first result that is persisted', async () => {
  let messages = [user('Go')];
  for (const [id, tokens] of Object.entries({ a: 10, b: 9000, c: 10 }))
    messages = [...answer(messages, [thinking(id), call(id)]), user([result(id, filler(tokens))])];
  const fitted = await fitterOf(await daemon())(messages);
  expect([faultsOf(fitted.messages), thoughtsIn(fitted.messages)]).toEqual([[], ['a', 'b']]);
});

test.each([
  ["keeps thinking in the caller's own request", 'Hello', 'mine', true],
  ['drops it for another model', 'Hello', undefined, false],
  ['drops it behind a secret that is redacted', `My token is ${SECRET}`, 'mine', false],
])('the fork that writes a summary %s', async (_, opening, model, keeps) => {
  const isSummary = ({ messages }) => JSON.stringify(messages.at(-1)).includes('<analysis>');
  const server = await messagesServer((request) => (isSummary(request) ? { text: 'The gist.' } : { hang: true }));
  const agent = new Agent(await daemon({ env: server.env }), 'carrying on', { model });
  agent.history = [user(opening)];
  for (let at = 0; at < 20 && !(await agent.fit()).applied.includes('summary'); at++)
    agent.reply([thinking(`t${at}`), text('Noted.')], filler(2500, `ask${at}`));
  expect(server.requests.filter(isSummary).map(({ messages }) => thoughtsIn(messages).length > 0)).toEqual([keeps]);
});

test('the API takes `contextManagement` with the beta header that the docs name', async () => {
  const server = await messagesServer(() => ({ text: 'Done.' }));
  const { messages, contextManagement } = await fitterOf(await daemon())([...turns(1), user('On')]);
  const request = { model: 'm', max_tokens: 100, messages, context_management: contextManagement };
  const anthropic = new Anthropic({ baseURL: server.url, apiKey: API_KEY, authToken: null });
  const reply = await anthropic.beta.messages.create({ ...request, betas: ['context-management-2025-06-27'] });
  expect([reply.content[0].text, faultsIn(request)]).toEqual(['Done.', [expect.stringMatching(/^context_management/)]]);
});
