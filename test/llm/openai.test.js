import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { newHome, write } from '../support/daemon.js';
import { BLUE, COLOUR, chatServer, modelWith, SYSTEM } from './support/model.js';

test('a conversation is sent as alternating turns, with the schema both beside the prompt and in it', async () => {
  const server = await chatServer();
  const conversation = modelWith(server.settings).converse({ system: SYSTEM, context: 'Notes.' });
  expect(await conversation.askFor(COLOUR, 'The sky?', 100)).toEqual({ colour: 'blue' });
  await conversation.askFor(COLOUR, 'The sea?', 100);
  expect(server.requests[1]).toMatchObject({
    model: 'local',
    reasoning_effort: 'low',
    response_format: { type: 'json_schema', json_schema: { schema: { required: ['colour'] } } },
    messages: [
      { role: 'system', content: SYSTEM },
      { role: 'user', content: 'Notes.\n\nThe sky?' },
      { role: 'assistant', content: BLUE },
      { role: 'user', content: expect.stringMatching(/^The sea\?\n\nAnswer with one JSON object.*"colour"/s) },
    ],
  });
});

test('call after call succeeds on a server that drops each connection after its stream', async () => {
  const { ask } = modelWith((await chatServer()).settings);
  for (let call = 0; call < 6; call++) expect(await ask()).toEqual({ colour: 'blue' });
});

test('a question that failed is not part of the conversation', async () => {
  const server = await chatServer(() => ({ text: server.requests.length === 1 ? 'Blue, I think.' : BLUE }));
  const conversation = modelWith(server.settings).converse();
  await expect(conversation.askFor(COLOUR, 'The sky?', 100)).rejects.toMatchObject({ kind: 'malformed' });
  await conversation.askFor(COLOUR, 'The sea?', 100);
  expect(JSON.stringify(server.requests[1])).not.toContain('The sky?');
});

test('secrets are removed from every part, and the schema is left whole', async () => {
  const secret = `ghp_${'aB3dE6gH9'.repeat(4)}`;
  const server = await chatServer(() => ({ text: '{"password": "none"}' }));
  const conversation = modelWith(server.settings).converse({ system: `A ${secret}`, context: `B ${secret}` });
  await conversation.askFor(z.object({ password: z.string() }), `C ${secret} <private>D</private> \uD83D`, 100);
  expect(JSON.stringify(server.requests)).not.toMatch(/ghp_|D<|\\ud83d/);
  expect(server.requests[0].messages[1].content).toContain('"password":{"type":"string"}');
});

test('cached tokens are counted once', async () => {
  const usage = { prompt_tokens: 90, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } };
  const { ask, model, usage: spent } = modelWith((await chatServer(() => ({ text: BLUE, usage }))).settings);
  await ask();
  expect(spent()).toMatchObject({ inputTokens: 30, cacheReadTokens: 60, outputTokens: 7 });
  expect(model.spend.today()).toBe(97);
});

test("the key is that of model.apiKeyFile, else OPENAI_API_KEY, and never another vendor's", async () => {
  const [server, home] = [await chatServer(), newHome()];
  write(join(home, 'key'), '\uFEFFfrom-file\r\n');
  const env = { OPENAI_API_KEY: 'from-env' };
  await modelWith({ ...server.settings, apiKeyFile: 'key' }, { home, env }).ask();
  await modelWith({ ...server.settings, baseUrl: `${server.settings.baseUrl}/v1/` }, { env }).ask();
  await modelWith(server.settings, { env: { ANTHROPIC_API_KEY: 'other' } }).ask();
  expect(server.headers.map(({ authorization }) => authorization)).toEqual([
    'Bearer from-file',
    'Bearer from-env',
    'Bearer none',
  ]);
});

test.each([
  [
    'max_tokens',
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
  ],
  ['reasoning_effort', 'Unrecognized request argument supplied: reasoning_effort'],
  ['reasoning_effort', '"llama3.2" does not support thinking'],
  ['response_format', 'This response_format type is unavailable now'],
  ['stream_options', 'stream_options: Extra inputs are not permitted'],
])('a server that refuses %s is asked without it from then on', async (name, message) => {
  const server = await chatServer((request) => (name in request ? { status: 400, message } : { text: BLUE }));
  const { ask, usage } = modelWith(server.settings);
  await ask();
  await ask();
  expect(server.requests.map((request) => name in request)).toEqual([true, false, false]);
  expect(server.requests[2].max_tokens ?? server.requests[2].max_completion_tokens).toBe(server.requests[0].max_tokens);
  expect(usage().calls).toBe(2);
});

test.each([
  ['setup', { status: 401 }],
  ['setup', { status: 404, message: "model 'local' not found" }],
  ['setup', { status: 307, headers: { location: '/elsewhere' } }],
  ['busy', { status: 429 }],
  ['quota', { status: 429, message: 'You exceeded your current quota, please check your plan.' }],
  ['busy', { status: 503, message: 'Loading model' }],
  ['tooLong', { status: 400, message: "This model's maximum context length is 8 tokens." }],
  ['rejected', { status: 400, message: 'Something else' }],
])('%s: a request that the server turns away with %j costs nothing', async (kind, fault) => {
  const server = await chatServer(() => fault);
  const { ask, model } = modelWith(server.settings);
  await expect(ask()).rejects.toMatchObject({ kind });
  expect([model.spend.today(), server.requests.length]).toEqual([0, 1]);
});

test.each([
  ['busy', { text: BLUE, cut: true }],
  ['maxTokens', { text: BLUE, finish: 'length' }],
  ['refusal', { text: BLUE, finish: 'content_filter' }],
  ['refusal', { refusal: 'I cannot help with that.' }],
  ['malformed', { text: '{"color": "blue"}' }],
])('%s: the answer %j is not used, but is paid for', async (kind, step) => {
  const server = await chatServer(() => step);
  const { ask, model } = modelWith(server.settings);
  await expect(ask()).rejects.toMatchObject({ kind });
  // A stream that was cut off reports no usage, so its whole reservation stays counted.
  if (step.cut) expect(model.spend.today()).toBeGreaterThan(server.requests[0].max_tokens);
  else expect(model.spend.today()).toBe(server.tokens);
});
