import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inUserHome, readJson } from '../support/agents.js';
import { envFor, newHome, ROOT, run, tempFolder, write } from '../support/daemon.js';
import { CACHE, FOR_DOWNLOADS, MODEL } from '../support/embeddings.js';

const canRun = process.env.DREAMD_TEST_SLOW === '1';
if (!canRun) console.warn('Skipped: installing the package, which compiles SQLite and needs DREAMD_TEST_SLOW=1.');

async function npm(cwd, ...args) {
  // Without the variables of the "npm test" that runs this, which would point the install at the checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(?:config_(?:local_|global_)?prefix|package|lifecycle)/.test(name),
    ),
  );
  const result = await run('npm', args, { cwd, env: { ...env, JOBS: 'max' } });
  expect(result.code, result.stderr).toBe(0);
  return result.stdout;
}

const SOURCES = {
  async tarball(folder) {
    await npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', folder);
    return join(folder, readdirSync(folder)[0]);
  },
  git: async () => `git+file://${ROOT}`,
};

const USAGE = `import { connect } from 'dreamd';
const client = await connect();
const { id } = await client.call('memories.create', { body: 'Always squash' });
// @ts-expect-error: a memory needs a body
const wrong = () => client.call('memories.create', {});
console.log(id.length > 0, typeof wrong);
`;

test('the package holds the web page', async () => {
  const [{ files }] = JSON.parse(await npm(ROOT, 'pack', '--ignore-scripts', '--dry-run', '--json'));
  const page = ['index.html', 'app.js', 'app.css', 'icon.svg', 'licenses.md'].map((name) => `dist/web/${name}`);
  expect(files.map(({ path }) => path)).toEqual(expect.arrayContaining(page));
});

test.skipIf(!canRun).each(Object.keys(SOURCES))(
  'installed from a %s, demo, connect, the web page, the typed client and embeddings work',
  async (source) => {
    const project = tempFolder();
    const spec = await SOURCES[source](tempFolder());
    write(join(project, 'package.json'), '{"type": "module"}');
    await npm(project, 'install', spec);

    const home = newHome();
    const options = { cwd: project, env: envFor(home, FOR_DOWNLOADS) };
    const dreamd = (...args) => run(join(project, 'node_modules/.bin/dreamd'), args, options);
    expect((await dreamd('demo')).stdout).toContain('</dreamd-memory>');
    await dreamd('connect', 'claude-code');
    const { command } = readJson(inUserHome(home, '.claude/settings.json')).hooks.SessionStart[0].hooks[0];
    expect(command).toContain(project);

    write(join(project, 'use.ts'), USAGE);
    const tsc = [
      join(ROOT, 'node_modules/typescript/bin/tsc'),
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      'use.ts',
    ];
    expect(await run(process.execPath, tsc, options)).toMatchObject({ code: 0, stdout: '' });
    try {
      await dreamd('start');
      const { url } = JSON.parse((await dreamd('ui', '--json')).stdout);
      for (const path of ['/', '/web/app.js']) expect((await fetch(new URL(path, url))).status).toBe(200);
      expect((await run(process.execPath, ['use.js'], options)).stdout).toBe('true function\n');
      expect(
        (await run('sh', ['-c', `echo '{"hook_event_name": "SessionStart"}' | ${command}`], options)).stdout,
      ).toContain('Always squash');

      const runtime = readdirSync(join(project, 'node_modules')).filter((name) => name.startsWith('onnx'));
      expect([runtime, existsSync(join(home, 'models'))]).toEqual([[], false]);
      if (!CACHE) return;
      await dreamd('remember', 'My car stalled on the highway');
      // Into the home's own cache, so that the installed package fetches the model and the runtime itself.
      write(join(home, 'config.yaml'), `embeddings: {model: ${MODEL}}`);
      await expect
        .poll(async () => (await dreamd('search', 'which vehicle broke down?')).stdout, {
          timeout: 300_000,
          interval: 2000,
        })
        .toContain('My car stalled');
    } finally {
      await dreamd('stop');
    }
  },
  1_500_000,
);
