import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  assistant,
  cached,
  call,
  filler,
  image,
  result,
  text,
  thinking,
  user,
  withBreakpoint,
} from '../support/conversations.js';
import { daemon } from '../support/daemon.js';
import { blocksOf, faultsIn, messagesServer, signed } from '../support/messages-server.js';

const MINUTE = 60_000;
const RUNS = Number(process.env.DREAMD_TEST_RUNS ?? 1);
const often = (usual, rare, weight = 5) => fc.oneof({ arbitrary: usual, weight }, rare);
const rarely = often(fc.constant(false), fc.constant(true));

const words = (most) =>
  fc
    .tuple(fc.integer({ min: 1, max: most }), fc.constantFrom('plain', 'plain', 'cjk', 'emoji'))
    .map(([tokens, kind]) =>
      kind === 'plain' ? filler(tokens) : (kind === 'cjk' ? '数据库迁移。' : 'ok 😀é ').repeat(Math.ceil(tokens / 6)),
    );
const output = fc.record({ words: often(words(900), words(9000), 10), hasImage: rarely, isError: rarely });
const step = fc.record({ outputs: fc.array(output, { minLength: 1, maxLength: 4 }), thinks: rarely, speaks: rarely });
const smallStep = words(150).map((said) => ({ outputs: [{ words: said }] }));
const turnOf = (steps) =>
  fc.record({
    asked: often(words(60), words(3000)),
    isJustYes: rarely,
    hasImage: rarely,
    thinks: fc.boolean(),
    steps,
    answer: words(300),
  });

function messagesOf(turns) {
  let calls = 0;
  return turns.flatMap((turn, number) => {
    const asked = turn.isJustYes ? 'yes' : `Request ${number}: ${turn.asked}`;
    const steps = turn.steps.flatMap(({ outputs, thinks, speaks }, at) => {
      const ids = outputs.map(() => `toolu_${calls++}`);
      const thought = turn.thinks && (at === 0 || thinks) ? [thinking(filler(40, ids[0]))] : [];
      const results = outputs.map(({ words: said, hasImage, isError }, index) =>
        result(ids[index], hasImage ? [text(said), image(3000)] : said, isError && { is_error: true }),
      );
      return [
        assistant([...thought, ...ids.map((id) => call(id))]),
        user([...results, ...(speaks ? [text(`Also mind ${ids[0]}`)] : [])]),
      ];
    });
    return [user(turn.hasImage ? [image(50_000), text(asked)] : asked), ...steps, assistant(turn.answer)];
  });
}

const textsOf = ({ role, content }) =>
  role === 'user' ? blocksOf(content).flatMap((block) => (block.type === 'text' ? block.text : [])) : [];
const isOwn = (message) => JSON.stringify(message).includes('<session_context');
const opensTurn = ({ role, content }) => role === 'user' && blocksOf(content)[0].type !== 'tool_result';

/** Not dreamd's own count: four bytes of JSON to a token, and nothing for an image's data. */
const leastTokens = (messages) =>
  Buffer.byteLength(JSON.stringify(messages, (key, value) => (key === 'source' ? 0 : value)).replaceAll('\\n', ' ')) /
  4;

function checkResult(fitted, history, usable) {
  const { messages } = fitted;
  expect(faultsIn({ model: 'm', max_tokens: 1, messages })).toEqual([]);
  expect(messages.map(({ role }) => role)).toEqual(messages.map((_, at) => (at % 2 ? 'assistant' : 'user')));
  expect(fitted.tokens.after).toBeLessThanOrEqual(usable);
  expect(leastTokens(messages)).toBeLessThanOrEqual(usable * 1.05);
  expect(
    messages
      .filter((message) => !isOwn(message))
      .flatMap(textsOf)
      .at(-1),
  ).toBe(history.flatMap(textsOf).at(-1));
  expect(cached(messages)).toContain(cached([history.findLast(opensTurn)])[0]);
}

let sessions = 0;

/** Plays a conversation call by call, as a caller with these habits would. Returns the layers that acted. */
async function play(d, time, { turns, window, styles, stride, pauses, keepsFirst, density }) {
  const history = messagesOf(turns);
  const path = `/v1/sessions/p${++sessions}`;
  const usable = window - Math.min(20_000, window / 4);
  const stops = [...history.keys()].filter((at) => history[at].role === 'user');
  const acted = new Set();
  let [previous, done, sentUpTo] = [[], 0, 0];
  for (const [number, stop] of stops.filter((_, at) => (stops.length - 1 - at) % stride === 0).entries()) {
    time.now += (pauses[number % pauses.length] ? 90 : 1) * MINUTE;
    // The model answered the last result. Between two fits, it read the messages as the caller had them.
    const base = styles[number % styles.length] ? previous : history.slice(0, done);
    for (let at = sentUpTo; at < stop; at++) {
      if (history[at].role !== 'assistant' || typeof history[at].content === 'string') continue;
      const read = at === done ? previous : [...base, ...history.slice(done, at)];
      history[at] = assistant(signed({ messages: read }, history[at].content));
    }
    sentUpTo = stop + 1;
    const carries = styles[number % styles.length];
    const messages = carries ? [...previous, ...history.slice(done, sentUpTo)] : history.slice(0, sentUpTo);
    const usage = density && done > 0 ? { input_tokens: Math.ceil(leastTokens(previous) * density) } : undefined;
    const fields = { window, usage, keep: keepsFirst ? [0] : [] };
    const { status, body } = await d.send('POST', `${path}/fit`, { ...fields, messages: withBreakpoint(messages) });
    if (status !== 200) {
      expect([status, body.error.code]).toEqual([422, 'cannot_fit']);
      expect(Number(/it takes (\d+): \d+ for /.exec(body.error.message)[1])).toBeGreaterThan(usable);
      acted.add('cannot_fit');
      continue;
    }
    checkResult(body, history.slice(0, sentUpTo), usable);
    if (keepsFirst) expect(cached(body.messages)[body.keep[0]]).toBe(cached(history)[0]);
    if (body.applied.length === 0 && stop === done + 1)
      expect(cached(body.messages).at(-2)).toBe(cached(history)[done]);
    if (body.applied.every((layer) => layer === 'persist'))
      expect(cached(body.messages).slice(0, previous.length)).toEqual(cached(previous));
    const again = await d.post(`${path}/fit`, { window, usage, keep: body.keep, messages: body.messages });
    expect([JSON.stringify(again.messages), again.applied]).toEqual([JSON.stringify(body.messages), []]);
    for (const layer of body.applied) acted.add(layer);
    [previous, done] = [body.messages, sentUpTo];
  }
  const stored = await d.messages(`p${sessions}`);
  const typed = stored.filter(({ origin }) => origin === 'human').map((message) => message.text);
  expect(typed).toEqual(history.slice(0, sentUpTo).flatMap(textsOf));
  expect(new Set(stored.map(({ id }) => Number.parseInt(id, 10))).size).toBe(sentUpTo);
  expect(stored.filter((message) => /session_context|persisted-output|result cleared/.test(message.text))).toEqual([]);
  return acted;
}

const habits = {
  styles: fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }),
  pauses: fc.array(rarely, { minLength: 5, maxLength: 9 }),
  keepsFirst: rarely,
  /** How the API's count compares with four bytes to a token, for a caller that sends `usage`. */
  density: fc.constantFrom(0, 0, 1.1, 1.5),
};

async function check(scenario, numRuns, env) {
  const time = { now: Date.parse('2026-03-02T09:00:00Z') };
  const d = await daemon({
    clock: () => time.now,
    env: { ...env, DREAMD_EXTRACT_IDLE: '999h', DREAMD_EXTRACT_MAX_WAIT: '999h' },
  });
  const acted = new Set();
  const property = fc.asyncProperty(fc.record({ ...habits, ...scenario }), async (drawn) => {
    for (const layer of await play(d, time, drawn)) acted.add(layer);
  });
  await fc.assert(property, { seed: 6, numRuns: numRuns * RUNS, endOnFailure: true, includeErrorInReport: true });
  return [...acted].sort();
}

test('every result is valid, fits, keeps the request and the prefix, and is stored once', async () => {
  const acted = await check(
    {
      turns: fc.array(turnOf(fc.array(step, { maxLength: 3 })), { minLength: 3, maxLength: 10 }),
      window: fc.constantFrom(4000, 8000, 16_000, 32_000),
      stride: fc.integer({ min: 1, max: 3 }),
    },
    25,
  );
  expect(acted).toEqual(expect.arrayContaining(['cannot_fit', 'micro', 'note', 'persist']));
});

test('so it is for a turn with hundreds of tool calls', async () => {
  const acted = await check(
    {
      turns: fc.tuple(
        turnOf(fc.array(step, { maxLength: 1 })),
        turnOf(fc.array(smallStep, { minLength: 200, maxLength: 400 })),
      ),
      window: fc.constantFrom(12_000, 32_000),
      stride: fc.integer({ min: 20, max: 300 }),
    },
    5,
  );
  expect(acted).toContain('note');
});

test('so it is with a model, whose every request is valid too', async () => {
  const server = await messagesServer(() => ({ text: `<summary>${filler(1500, 'gist')}</summary>` }));
  const talk = turnOf(fc.array(step, { maxLength: 1 })).map((turn) => ({ ...turn, asked: turn.asked + filler(700) }));
  const acted = await check(
    {
      turns: fc.array(talk, { minLength: 8, maxLength: 14 }),
      window: fc.constantFrom(6000, 12_000),
      stride: fc.integer({ min: 1, max: 6 }),
    },
    6,
    {
      ...server.env,
      DREAMD_MODEL_EXTRACT: 'small',
      DREAMD_MODEL_DREAM: 'large',
      DREAMD_MODEL_DAILY_TOKENS: '999000000',
    },
  );
  expect(acted).toContain('summary');
});
