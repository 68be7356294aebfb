import { appendFileSync, existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { identityProof } from '../../src/config/home.js';
import { fire, readJson } from '../support/agents.js';
import { BIN, cli, daemon, filesUnder, newHome, repository, tempFolder, write } from '../support/daemon.js';
import { claudeFile, jsonLines } from '../support/transcripts.js';

const event = (name, cwd, fields) => ({ hook_event_name: name, session_id: 'live', cwd, ...fields });

function transcript(cwd, turns, id = 'earlier') {
  const path = join(tempFolder(), `${id}.jsonl`);
  write(path, claudeFile(id, turns, cwd));
  return { session_id: id, transcript_path: path };
}

/** A project with more notes than a context holds. */
async function crowded() {
  const [first, cwd] = [await daemon(), repository()];
  const { path } = await first.remember('Always squash', { cwd });
  await first.stop();
  const note = (name, type, body) => write(first.path(path, `../${name}.md`), `---\ntype: ${type}\n---\n${body}`);
  for (let index = 0; index < 400; index++)
    note(`n${index}`, 'project', `服务 ${index} 的负责团队是平台组，排班每周轮换`);
  for (let index = 0; index < 8; index++) note(`w${index}`, 'reference', `The walrus exporter has dashboard ${index}`);
  return { d: await daemon({ home: first.home, env: { DREAMD_CONTEXT_BUDGET: '9000' } }), cwd };
}

describe('what is injected', () => {
  test('a session starts with what was typed in another a moment ago, and where that one stopped', async () => {
    const [d, cwd] = [await daemon(), repository()];
    // A process's first extraction is slow, and on a busy machine outlasts the time that a session start waits.
    await d.teach(['always use yarn', 'tidy the login page'], { project: 'elsewhere' });
    expect((await fire(d.home, 'claude-code', event('SessionStart', cwd))).context).toMatch(
      /^<dreamd-memory>\n.*`remember`.*`quote`.*\n<\/dreamd-memory>$/,
    );
    expect(
      await fire(
        d.home,
        'claude-code',
        event('Stop', cwd, transcript(cwd, ['always use pnpm', 'speed up the checkout page'])),
      ),
    ).toMatchObject({ code: 0, output: '' });
    for (const source of ['startup', 'compact']) {
      const { context } = await fire(d.home, 'codex', event('SessionStart', cwd, { source }), {
        command: [BIN, 'hook'],
      });
      expect(context).toMatch(/`remember`[\s\S]*always use pnpm[\s\S]*speed up the checkout page/);
    }
    await expect.poll(() => readdirSync(d.path('spool'))).toEqual([]);
  });

  test("it keeps to the agent's limit whatever the budget, and a prompt adds up to two new matches", async () => {
    const { d, cwd } = await crowded();
    const { context } = await fire(d.home, 'codex', event('SessionStart', cwd));
    expect(Buffer.byteLength(context)).toBeLessThanOrEqual(10_000);
    expect(Buffer.byteLength(context)).toBeGreaterThan(9700);
    expect(context).toMatch(/Always squash[\s\S]*left out.*\n<\/dreamd-memory>$/);

    const prompt = async (text, fields) =>
      (await fire(d.home, 'codex', event('UserPromptSubmit', cwd, { prompt: text, ...fields }))).context;
    expect(await prompt('<task-notification>walrus exporter</task-notification>')).toBe('');
    expect(await prompt('walrus exporter', { agent_id: 'child' })).toBe('');
    expect((await prompt('squash the walrus exporter bug')).match(/^- .*/gm)).toEqual(
      Array(2).fill(expect.stringContaining('walrus')),
    );

    await fire(d.home, 'codex', event('SessionStart', cwd, { session_id: 'other' }));
    expect(await prompt('translate the penguin page', { session_id: 'other' })).toBe('');
  });

  test('Gemini gets it at the first prompt, and so does a session whose start was missed', async () => {
    const [d, cwd] = [await daemon(), repository()];
    await d.remember('Always squash', { cwd });
    expect((await fire(d.home, 'gemini', event('SessionStart', cwd))).output).toBe('');
    const prompt = event('BeforeAgent', cwd, { prompt: 'hello' });
    expect(JSON.parse((await fire(d.home, 'gemini', prompt)).output).hookSpecificOutput).toEqual({
      hookEventName: 'BeforeAgent',
      additionalContext: expect.stringContaining('Always squash'),
    });
    expect((await fire(d.home, 'gemini', prompt)).output).toBe('');
    expect(
      (await fire(d.home, 'claude-code', event('UserPromptSubmit', cwd, { session_id: 'late', prompt: 'hi' }))).context,
    ).toContain('Always squash');
  });

  test('a note is not spent on a tool error after which Gemini would drop it', async () => {
    const [d, cwd] = [await daemon(), repository()];
    await d.remember('Amounts are whole cents', { cwd, paths: ['billing/**'] });
    const call = { tool_name: 'read_file', tool_input: { file_path: 'billing/vat.ts' } };
    const read = async (tool_response) =>
      (await fire(d.home, 'gemini', event('AfterTool', cwd, { ...call, tool_response }))).context;
    expect(await read({ error: { message: 'File not found' } })).toBe('');
    expect(await read({ llmContent: 'export {};' })).toContain('whole cents');
  });

  test('a sub-agent gets its own notes too', async () => {
    const [d, cwd] = [await daemon(), repository()];
    await d.remember('Always squash', { cwd });
    await d.remember('Check licences', { cwd, subagent: 'reviewer' });
    expect(
      (await fire(d.home, 'claude-code', event('SubagentStart', cwd, { agent_type: 'reviewer' }))).context,
    ).toMatch(/Always squash[\s\S]*Check licences/);
  });
});

describe('Cursor, by its docs', () => {
  const cursorEvent = (name, cwd, fields) => ({
    hook_event_name: name,
    conversation_id: 'talk',
    cursor_version: '3.0.0',
    workspace_roots: [cwd],
    transcript_path: null,
    ...fields,
  });

  test("gets its workspace's context and lessons, and none twice through Claude Code's hooks", async () => {
    const [d, cwd] = [await daemon(), repository()];
    await d.remember('Always squash', { cwd });
    await d.remember('The export held the lock', { cwd, errors: ['orders is locked'] });
    await d.remember('The registry is slow', { cwd, errors: ['timed out'] });
    const said = async (name, fields, agent = 'cursor') => {
      const { output } = await fire(d.home, agent, cursorEvent(name, cwd, fields));
      return output && JSON.parse(output);
    };
    const saying = (words) => ({ additional_context: expect.stringContaining(words) });
    const shell = { tool_name: 'Shell', tool_input: { command: 'make' } };
    const exit = (exitCode) => ({ ...shell, tool_output: JSON.stringify({ exitCode, stdout: 'orders is locked' }) });

    expect(await said('sessionStart', {}, 'claude-code')).toBe('');
    expect(await said('sessionStart')).toEqual(saying('Always squash'));
    expect(await said('postToolUse', exit(0))).toBe('');
    expect(await said('postToolUse', exit(2))).toEqual(saying('held the lock'));
    expect(await said('postToolUseFailure', { ...shell, error_message: 'Command timed out' })).toEqual(
      saying('is slow'),
    );
  });

  test('hands its transcript over at the end', async () => {
    const [d, cwd] = [await daemon(), repository()];
    const path = join(tempFolder(), 'projects/no-such-folder/agent-transcripts/talk/talk.jsonl');
    write(
      path,
      jsonLines([
        { role: 'user', message: { content: [{ type: 'text', text: '<user_query>always use pnpm</user_query>' }] } },
      ]),
    );
    await fire(d.home, 'cursor', cursorEvent('sessionEnd', cwd, { transcript_path: path }));
    await expect.poll(() => d.context({ cwd })).toContain('always use pnpm');
  });
});

describe('what is handed over', () => {
  test('each turn adds what is new, and the end of the session has it read', async () => {
    const [d, cwd] = [await daemon(), repository()];
    const file = transcript(cwd, ['first'], 's');
    await fire(d.home, 'claude-code', event('PreCompact', cwd, file));
    appendFileSync(file.transcript_path, claudeFile('s', [{ content: 'never force push', uuid: 'later' }], cwd));
    await fire(d.home, 'claude-code', event('Stop', cwd, file));
    await expect.poll(() => d.get('/v1/sessions/s')).toMatchObject({ total: 2, state: 'waiting' });
    await fire(d.home, 'claude-code', event('SessionEnd', cwd, file));
    await expect.poll(() => d.bodies()).toEqual(['never force push']);
  });

  test('a transcript that Copilot CLI writes only after its hook has returned is still read', async () => {
    const [d, cwd, path] = [await daemon(), repository(), join(tempFolder(), 'events.jsonl')];
    await fire(d.home, 'copilot', event('Stop', cwd, { transcript_path: path }));
    write(
      path,
      jsonLines([
        { type: 'session.start', data: { sessionId: 'late', context: { cwd } } },
        { type: 'user.message', id: 'a', data: { content: 'always use pnpm' } },
      ]),
    );
    await expect.poll(async () => (await d.get('/v1/status')).sessions.total).toBe(1);
  });

  test("a Gemini transcript, which names no folder, goes to the hook's project", async () => {
    const [d, cwd, path] = [await daemon(), repository(), join(tempFolder(), 'session.jsonl')];
    write(
      path,
      jsonLines([
        { sessionId: 's', projectHash: 'h' },
        { id: 'a', type: 'user', content: 'always use pnpm' },
      ]),
    );
    await fire(d.home, 'gemini', event('SessionEnd', cwd, { transcript_path: path }));
    await expect.poll(() => d.context({ cwd })).toContain('always use pnpm');
  });

  test('after "dreamd stop" a hook only spools, with no text, and the next start loses nothing', async () => {
    const [home, cwd] = [newHome(), repository()];
    await cli(home, ['stop']);
    const file = transcript(cwd, ['always use pnpm']);
    for (const name of ['SessionStart', 'SessionEnd'])
      expect(
        await fire(home, 'claude-code', event(name, cwd, { ...file, prompt: 'pnpm', last_assistant_message: 'pnpm' })),
      ).toMatchObject({ code: 0, output: '' });
    expect(Object.keys(filesUnder(home)).map((path) => path.split('/')[0])).toEqual(['hooks', 'spool', 'stopped']);
    expect(Object.values(filesUnder(home)).join()).not.toContain('pnpm');
    expect(readJson(join(home, 'spool', readdirSync(join(home, 'spool'))[0]))).toMatchObject({
      path: file.transcript_path,
      offset: readFileSync(file.transcript_path).length,
    });
    const d = await daemon({ home });
    await expect.poll(() => d.bodies()).toEqual(['always use pnpm']);
  });
});

describe('a hook never breaks the agent', () => {
  test.each([
    '',
    'not json',
    '{"hook_event_name": 5, "cwd": []}',
    '{"hook_event_name": "Stop", "transcript_path": "/no/such/file"}',
  ])('on the input %j', async (input) => {
    const d = await daemon();
    expect(await fire(d.home, 'claude-code', input)).toMatchObject({ code: 0, output: '' });
  });

  test("on a tool's output of many megabytes, whose last line still counts, and it leaves no trace", async () => {
    const [d, cwd] = [await daemon(), repository()];
    await d.remember('The export held the lock', { cwd, errors: ['orders is locked'] });
    const error = `${'😀 compiling\n'.repeat(300_000)}orders is locked`;
    const call = { tool_name: 'Bash', tool_input: { command: 'make' }, error, transcript_path: '/some.jsonl' };
    expect((await fire(d.home, 'claude-code', event('PostToolUseFailure', cwd, call))).context).toContain(
      'held the lock',
    );
    expect(Object.values(filesUnder(d.home)).join()).not.toMatch(/compiling|some\.jsonl/);
  });

  test('on a daemon from before the upgrade, which refuses the fields that it does not know', async () => {
    const first = await daemon();
    await first.stop();
    const server = createServer(async (request, response) => {
      const challenge = new URL(request.url, 'http://localhost').searchParams.get('challenge');
      if (challenge)
        return response.end(
          JSON.stringify({ pid: 1, proof: identityProof(first.token, challenge, 1, server.address().port) }),
        );
      const { source } = await json(request);
      response.end(JSON.stringify(source ? { error: { code: 'invalid_request' } } : { context: 'old context' }));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    write(first.path('daemon.json'), JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
    expect((await fire(first.home, 'codex', event('SessionStart', '/', { source: 'startup' }))).context).toBe(
      'old context',
    );
  });

  test('on a home that cannot be made', async () => {
    const file = join(tempFolder(), 'a-file');
    write(file, '');
    expect(await fire(join(file, 'home'), 'codex', event('SessionStart', '/'))).toMatchObject({ code: 0, output: '' });
  });

  test('on a port that hangs, which gets no token, and status then shows the failure', async () => {
    const first = await daemon();
    await first.stop();
    const headers = [];
    const server = createServer((request) => headers.push(request.headers.authorization));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());
    write(first.path('daemon.json'), JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
    expect(await fire(first.home, 'codex', event('SessionStart', '/'))).toMatchObject({ code: 0, output: '' });
    expect(headers).toEqual([undefined]);
    expect(await (await daemon({ home: first.home })).warnings()).toMatch(/hook of codex.*did not answer/);
  });
});

test("twenty hooks at once start one daemon, in the home and without the agent's keys", async ({ skip }) => {
  skip(!existsSync('/proc/self/environ'), 'it reads /proc');
  const [home, cwd] = [newHome(), repository()];
  onTestFinished(() => cli(home, ['stop']));
  const env = { SOME_API_KEY: 'private' };
  const results = await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      fire(
        home,
        'claude-code',
        event(index % 2 ? 'SessionEnd' : 'SessionStart', cwd, transcript(cwd, ['hi'], `s${index}`)),
        { env },
      ),
    ),
  );
  expect(results.map(({ code }) => code)).toEqual(Array(20).fill(0));
  await expect
    .poll(async () => JSON.parse((await cli(home, ['status', '--json'])).stdout || '{}').sessions?.total)
    .toBe(10);

  const cwdOf = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`);
    } catch {
      return undefined;
    }
  };
  const inHome = () => readdirSync('/proc').filter((pid) => cwdOf(pid) === home);
  const { pid } = readJson(join(home, 'daemon.json'));
  await expect.poll(inHome).toEqual([String(pid)]);
  expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('SOME_API_KEY');
  await cli(home, ['stop']);
  await expect.poll(inHome).toEqual([]);
});
