// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @type {(path: string) => number} */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @type {(command: string) => void} */
const run = (command) => {
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
};

// `prepare` runs inside an install, which must not start another unless it has left out the compiler, as a global one does.
const needsInstall = process.argv.includes('--prepare')
  ? modified('node_modules/typescript') === 0
  : modified('node_modules/.package-lock.json') < modified('package-lock.json');
if (needsInstall) run('npm ci --include=dev --global=false --dry-run=false');

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((name) => `src/${name}`);
if (process.argv.includes('--force') || modified('dist/.built') < Math.max(...sources.map(modified))) {
  rmSync('dist', { recursive: true, force: true });
  run('node node_modules/typescript/bin/tsc');
  run('node scripts/bundle-daemon.mjs');
  run('node node_modules/vite/bin/vite.js build src/web --logLevel warn');
  for (const prompt of sources.filter((path) => path.endsWith('.md'))) cpSync(prompt, prompt.replace('src', 'dist'));
  chmodSync('dist/cli/bin.js', 0o755);
  writeFileSync('dist/.built', '');
}
