import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { z } from 'zod';
import { homeOf } from '../../../src/config/home.js';
import { loadSettings } from '../../../src/config/settings.js';
import { Conversation } from '../../../src/llm/conversation.js';
import { Model } from '../../../src/llm/model.js';
import { Spend } from '../../../src/llm/spend.js';
import { openDatabase } from '../../../src/storage/database.js';
import { envFor, newHome, write } from '../../support/daemon.js';

export const SYSTEM = 'You name the colour of things.';
export const COLOUR = z.object({ colour: z.string() });
export const BLUE = '{"colour": "blue"}';

/** Ordinary prose of about this many bytes. */
export const prose = (bytes) => 'The invoices are sent when the month has ended. '.repeat(Math.ceil(bytes / 48));

/** A real `Model` with its ledger, in a throwaway home whose config.yaml has these model settings. */
export function modelWith(settings, { env: extra, clock = Date.now, home = newHome() } = {}) {
  const env = envFor(home, extra);
  const paths = homeOf(env);
  const configure = (model) => write(paths.config, stringify({ model }));
  configure(settings);
  const db = openDatabase(paths.database);
  onTestFinished(() => db.close());
  const loaded = loadSettings(paths, env);
  const model = new Model(loaded, env, new Spend(db, loaded['model.dailyTokens'], clock), clock);
  const converse = (opening = { system: SYSTEM }, call = {}) =>
    new Conversation(model, { job: 'job', purpose: 'extract', signal: new AbortController().signal, ...call }, opening);
  const ask = (question = 'The sky?', maxTokens = 100) => converse().askFor(COLOUR, question, maxTokens);
  return { model, configure, converse, ask, usage: () => model.spend.usageOfJob('job') };
}

/** A Node program with this source, which is given `prompt` and `args`. `runs()` lists how it was run. */
export function scriptedProgram(path, source) {
  const record = `${path}.runs`;
  write(
    path,
    `#!${process.execPath}
     const fs = require('node:fs');
     const [prompt, args] = [fs.readFileSync(0, 'utf8'), process.argv.slice(2)];
     const run = { prompt, args, env: process.env, cwd: process.cwd(), files: fs.readdirSync('.'), pid: process.pid };
     fs.appendFileSync(${JSON.stringify(record)}, JSON.stringify(run) + '\\n');
     ${source}`,
  );
  chmodSync(path, 0o755);
  return { path, folder: join(path, '..'), runs: () => jsonLines(record) };
}

export const jsonLines = (path) =>
  existsSync(path)
    ? readFileSync(path, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];

/**
 * A chat-completions server on loopback. `script(request)` gives `{text}` or `{refusal}`, with an optional `finish` and
 * `usage` (null for none), or a fault: `{status, message, headers}` or `{cut: true}`. It counts four bytes to a token.
 */
export async function chatServer(script = () => ({ text: BLUE })) {
  const state = { script, requests: [], headers: [], tokens: 0 };
  const streamed = new WeakSet();
  const server = createServer(async (incoming, response) => {
    // As llama.cpp does, it drops a connection that has carried a stream, and the client finds out only by using it.
    if (streamed.has(incoming.socket)) return incoming.socket.destroy();
    const request = await json(incoming);
    state.requests.push(request);
    state.headers.push(incoming.headers);
    const step = incoming.url === '/v1/chat/completions' ? await state.script(request) : { status: 404 };
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return response.end(JSON.stringify({ error: { message: step.message ?? 'A scripted fault' } }));
    }
    const { text = '', refusal, finish = 'stop' } = step;
    const tokensIn = (value) => Math.ceil(Buffer.byteLength(value) / 4);
    const prompt = request.messages.map(({ content }) => content).join('');
    const { usage = { prompt_tokens: tokensIn(prompt), completion_tokens: tokensIn(text) } } = step;
    state.tokens += usage ? usage.prompt_tokens + usage.completion_tokens : 0;
    const chunks = [
      { choices: [{ delta: { role: 'assistant', content: text.slice(0, 5), refusal } }] },
      { choices: [{ delta: { content: text.slice(5) } }] },
      ...(step.cut ? [] : [{ choices: [{ delta: {}, finish_reason: finish }] }, { choices: [], usage }]),
    ];
    streamed.add(incoming.socket);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, { settings: { provider: 'openai', baseUrl, extract: 'local' } });
}
