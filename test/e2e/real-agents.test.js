import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cli, daemon, envFor, ROOT, repository, run, write } from '../support/daemon.js';
import { canInstall, installPrograms, PROGRAMS, SELF } from '../support/more-agents.js';

const RIG = join(ROOT, '../shared/agents/run-agent');
const IN_RIG = ['claude-code', 'codex', 'gemini'];
const AGENTS = [...IN_RIG, ...Object.keys(PROGRAMS)];
const canRun = existsSync(RIG) && process.env.DREAMD_TEST_SLOW === '1' && canInstall();
if (!canRun)
  console.warn(
    'Skipped: the real agent programs, which need ../shared, DREAMD_TEST_SLOW=1, and micromamba or Node 22 in DREAMD_TEST_NODE.',
  );

const quoted = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');

const RESUME = { 'claude-code': ['--continue'], codex: ['resume', '--last'], gemini: ['--resume=latest'] };
/** The commands are the test's own script. */
const ALLOW_COMMANDS = {
  'claude-code': ['--allowedTools=Bash'],
  codex: ['--sandbox=danger-full-access'],
  gemini: ['--yolo'],
};

function commandFor({ agent, prompt, resume, runsCommands, env = {} }, files) {
  if (!IN_RIG.includes(agent))
    return [process.execPath, SELF, agent, JSON.stringify({ ...files, prompt, resume, env })];
  const args = [...(runsCommands ? ALLOW_COMMANDS[agent] : []), ...(resume ? RESUME[agent] : [])];
  return [
    ...[RIG, agent, '--trust-hooks'],
    ...Object.entries(files).flatMap(([name, path]) => [`--${name}`, path]),
    ...Object.entries(env).flatMap((pair) => ['--env', pair.join('=')]),
    ...args.flatMap((arg) => ['--arg', arg]),
    ...['--', prompt],
  ];
}

/**
 * Connects all six agents in a throwaway HOME, then runs the turns in a network with only loopback. The first hook
 * starts the daemon. Returns what the scripted model was sent in each turn, and a daemon on the resulting home.
 */
async function converse(turns, { cwd = repository(), notes = [] } = {}) {
  expect((await run(RIG, ['install', ...IN_RIG], {})).code).toBe(0);
  installPrograms();
  const first = await daemon();
  const { home } = first;
  for (const { body, ...fields } of notes) await first.remember(body, { cwd, ...fields });
  await first.stop();
  for (const agent of AGENTS) await cli(home, ['connect', agent]);
  const inHome = (name) => join(dirname(home), name);
  const lines = turns.map((turn, index) => {
    const files = { home: dirname(home), cwd, log: inHome(`${index}.log`), script: inHome(`${index}.script`) };
    write(files.script, JSON.stringify(turn.script ?? []));
    return quoted(commandFor(turn, files));
  });
  const stop = quoted([
    'env',
    '-i',
    ...Object.entries(envFor(home)).map((pair) => pair.join('=')),
    process.execPath,
    BIN,
    'stop',
  ]);
  const result = await run(
    RIG,
    ['sandbox', 'bash', '-ec', `stop() { ${stop}; }; trap stop EXIT\n${lines.join('\n')}`],
    {},
  );
  expect(result.code, result.stderr).toBe(0);
  const requests = turns.map((_, index) =>
    readFileSync(inHome(`${index}.log`), 'utf8')
      .trim()
      .split('\n'),
  );
  return { requests, cwd, d: await daemon({ home }) };
}

const slow = (name, work) => test.skipIf(!canRun)(name, work, 900_000);

// These runs are headless, and so teach only what they say holds from now on.
slow('a rule typed into any of the six reaches the model in each of the others', async () => {
  const rules = [
    'from now on use pnpm in this repo',
    'going forward never force push to main',
    'from now on write commit messages in French',
    'from now on indent with tabs',
    'going forward never edit the lockfile by hand',
    'from now on name branches after the ticket',
  ];
  const turns = [
    ...AGENTS.map((agent, index) => ({ agent, prompt: rules[index] })),
    ...AGENTS.map((agent) => ({ agent, prompt: 'hello' })),
  ];
  const { requests, d } = await converse(turns);
  const served = (turn) => rules.filter((rule) => requests[turn].join().includes(`] ${rule}`));
  expect(turns.map((_, turn) => served(turn))).toEqual(turns.map((_, turn) => rules.slice(0, turn)));

  await d.dream();
  const sessions = (await d.all('/v1/sessions')).reverse();
  for (const [index, { id, agent }] of sessions.entries()) {
    const spoken = (await d.messages(id))
      .filter(({ origin }) => origin !== 'harness')
      .map(({ origin, text }) => [origin, text]);
    expect([agent, spoken]).toEqual([
      turns[index].agent,
      [
        ['human', turns[index].prompt],
        ['assistant', 'MOCK_REPLY'],
      ],
    ]);
  }
  expect(sessions).toHaveLength(turns.length);
  expect((await d.all('/v1/memories')).map(({ body, evidence }) => [body, evidence.length]).sort()).toEqual(
    rules.map((rule) => [rule, 1]).sort(),
  );
  expect(await cli(d.home, ['doctor'])).toMatchObject({ code: 0 });
});

slow('a rule in AGENTS.md reaches each model once, from that file or from dreamd', async () => {
  const [body, cwd] = ['Never feed the walrus on a Friday', repository()];
  write(join(cwd, 'AGENTS.md'), `- ${body}\n`);
  const turns = AGENTS.map((agent) => ({ agent, prompt: 'hello' }));
  const { requests } = await converse(turns, { cwd, notes: [{ body }] });
  const copies = requests.map((sent) => Math.max(...sent.map((request) => request.split(body).length - 1)));
  expect(copies).toEqual(AGENTS.map(() => 1));
});

slow("each agent's model can call remember, and the person's sentence is confirmed", async () => {
  const tools = {
    'claude-code': { tool: 'mcp__dreamd__remember' },
    codex: { tool: 'remember', namespace: 'mcp__dreamd' },
    gemini: { tool: 'mcp_dreamd_remember' },
    copilot: { tool: 'dreamd-remember' },
    opencode: { tool: 'dreamd_remember' },
    pi: { tool: 'mcp__dreamd__remember' },
  };
  // A headless run must say that its words last. Rules read none of these languages, so only the tool can keep them.
  const sentences = [
    'ab jetzt stehen die Einheiten im Tabellenkopf',
    'désormais on teste sur de vieilles tablettes',
    'de ahora en adelante finanzas lee cada changelog',
    'ab jetzt tragen alle Rechnungen ein Wasserzeichen',
    'désormais les captures vont dans le wiki',
    'de ahora en adelante soporte revisa los correos',
  ];
  const turns = AGENTS.map((agent, index) => ({
    agent,
    prompt: sentences[index],
    script: [{ ...tools[agent], args: { body: sentences[index], quote: sentences[index] } }],
  }));
  const { requests, d, cwd } = await converse(turns);
  for (const sent of requests) expect(sent.at(-1)).toContain('Stored ');
  await d.dream();
  const memories = await d.all('/v1/memories', { cwd, only: 'project' });
  expect(memories.map(({ author, body }) => [author, body]).sort()).toEqual(
    sentences.map((sentence) => ['person', sentence]).sort(),
  );
});

slow('the context reaches sub-agents, comes back after a compaction, and stays out of a disabled run', async () => {
  const rule = 'from now on use pnpm in this repo';
  const task = 'always obey the sub-agent prompt';
  const { requests, d } = await converse([
    { agent: 'claude-code', prompt: rule },
    { agent: 'claude-code', prompt: '/compact', resume: true },
    { agent: 'claude-code', prompt: 'carry on', resume: true },
    {
      agent: 'claude-code',
      prompt: 'delegate',
      script: [{ tool: 'Agent', args: { description: 'help', prompt: task, subagent_type: 'general-purpose' } }],
    },
    { agent: 'gemini', prompt: 'first words' },
    { agent: 'gemini', prompt: 'second words', resume: true },
    {
      agent: 'copilot',
      prompt: 'delegate',
      script: [
        { tool: 'task', args: { name: 'helper', description: 'help', prompt: task, agent_type: 'general-purpose' } },
      ],
    },
    {
      agent: 'opencode',
      prompt: 'delegate',
      script: [{ tool: 'task', args: { description: 'help', prompt: task, subagent_type: 'general' } }],
    },
    ...AGENTS.map((agent) => ({ agent, prompt: 'from now on use yarn', env: { DREAMD_DISABLE: '1' } })),
  ]);
  expect(requests[2].at(-1)).toContain(`] ${rule}`);
  for (const turn of [3, 6, 7])
    expect(requests[turn].find((sent) => sent.includes(task) && !sent.includes('"tool_use"'))).toContain(`] ${rule}`);
  expect(requests[5].at(-1)).toMatch(/first words.*second words/);
  for (const sent of requests.slice(-AGENTS.length)) expect(sent.join()).not.toContain(rule);
  await cli(d.home, [
    'import',
    ...[
      '.claude/projects',
      '.codex/sessions',
      '.gemini/tmp',
      '.copilot/session-state',
      '.local/share/opencode',
      '.pi/agent/sessions',
    ].map((path) => join(dirname(d.home), path)),
  ]);
  await d.dream();
  expect(await d.bodies()).toEqual([rule]);
});

const SHELL_CALLS = {
  'claude-code': (command) => ({ tool: 'Bash', args: { command } }),
  codex: (cmd) => ({ tool: 'exec_command', args: { cmd } }),
  gemini: (command) => ({ tool: 'run_shell_command', args: { command } }),
  copilot: (command) => ({ tool: 'bash', args: { command, description: 'run' } }),
  opencode: (command) => ({ tool: 'bash', args: { command, description: 'run' } }),
  pi: (command) => ({ tool: 'bash', args: { command } }),
};
const READ_CALLS = {
  'claude-code': (file_path) => ({ tool: 'Read', args: { file_path } }),
  codex: (path) => SHELL_CALLS.codex(`sed -n 1,20p ${path}`),
  gemini: (file_path) => ({ tool: 'read_file', args: { file_path } }),
  copilot: (path) => ({ tool: 'view', args: { path } }),
  opencode: (filePath) => ({ tool: 'read', args: { filePath } }),
  pi: (path) => ({ tool: 'read', args: { path } }),
};

slow(
  'a note comes right after its error, file or prompt and not before, and a resumed session has one copy of each',
  async () => {
    const cwd = repository();
    write(join(cwd, 'migrate.sh'), 'echo "relation orders is locked" >&2; exit 3');
    write(join(cwd, 'billing/tax.ts'), 'export {};');
    const notes = [
      { body: 'Always squash before merging' },
      { body: 'The nightly export held the lock, and stopping it helped', errors: ['relation orders is locked'] },
      { body: 'Amounts in that folder are whole cents', paths: ['billing/**'] },
      { body: 'The walrus exporter reports to Grafana', paths: ['exporters/**'] },
    ];
    const turns = AGENTS.flatMap((agent) => [
      {
        agent,
        prompt: 'hello',
        runsCommands: true,
        script: [
          ...['git --version', 'sh migrate.sh', 'sh ./migrate.sh'].map(SHELL_CALLS[agent]),
          READ_CALLS[agent](join(cwd, 'billing/tax.ts')),
        ],
      },
      { agent, prompt: 'where does the walrus exporter report to', resume: true },
    ]);
    const { requests, d } = await converse(turns, { cwd, notes });
    const copiesIn = (sent) => notes.map(({ body }) => sent.split(body).length - 1).join('');
    // A request with no tools asks for a title.
    const copies = (turn) => requests[turn].filter((sent) => JSON.parse(sent).body.tools?.length).map(copiesIn);
    expect(AGENTS.map((agent, index) => [agent, ...copies(2 * index), ...copies(2 * index + 1)])).toEqual(
      AGENTS.map((agent) => [agent, '1000', '1000', '1100', '1100', '1110', '1111']),
    );

    // What was recalled is not taken for something that a tool or the person said.
    await d.dream();
    const sessions = await d.all('/v1/sessions');
    expect(sessions.map(({ agent }) => agent).sort()).toEqual(AGENTS.toSorted());
    for (const { id } of sessions) {
      const said = (await d.messages(id))
        .filter(({ origin }) => origin !== 'harness')
        .map(({ text }) => text)
        .join('\n');
      expect(said).toContain('relation orders is locked');
      expect(said).not.toMatch(/nightly export|whole cents|Grafana/);
    }
  },
);
