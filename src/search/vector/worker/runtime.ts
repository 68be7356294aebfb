import { mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import type * as Onnx from 'onnxruntime-common';
import { messageOf } from '../../../util/errors.js';
import { makeFolder } from '../../../util/files.js';
import { MINUTE } from '../../../util/time.js';
import { hasRuntime, RUNTIME, runtimeFolder } from '../runtime-package.js';

export type Runtime = typeof Onnx;

const INSTALL_TIMEOUT_MS = 14 * MINUTE;

/** The package holds the binaries of every system, and five sixths of it are for others. */
function removeOtherSystems(folder: string): void {
  const keepOnly = (parent: string, kept: string): void => {
    for (const name of readdirSync(parent)) if (name !== kept) rmSync(join(parent, name), { recursive: true });
  };
  const bin = join(folder, 'node_modules', RUNTIME.name, 'bin');
  for (const api of readdirSync(bin)) {
    keepOnly(join(bin, api), process.platform);
    keepOnly(join(bin, api, process.platform), process.arch);
  }
}

/** Through the user's own npm, which knows their registry and proxy. The folder appears whole or not at all. */
async function install(cache: string): Promise<void> {
  const { execa } = await import('execa');
  makeFolder(cache);
  const partial = mkdtempSync(`${runtimeFolder(cache)}.partial-`);
  const discard = (): void => rmSync(partial, { recursive: true, force: true });
  process.once('exit', discard);
  writeFileSync(join(partial, 'package.json'), JSON.stringify({ dependencies: { [RUNTIME.name]: RUNTIME.version } }));
  // Its install script would fetch CUDA, which dreamd does not use.
  const flags = ['--ignore-scripts', '--global=false', '--no-audit', '--no-fund', '--fetch-retries=0'];
  const { failed, stderr, shortMessage } = await execa('npm', ['install', '--prefix', partial, ...flags], {
    cwd: partial,
    // A daemon that a hook or a service started may not have npm on its PATH.
    env: { PATH: [dirname(process.execPath), process.env.PATH].filter(Boolean).join(delimiter) },
    timeout: INSTALL_TIMEOUT_MS,
    reject: false,
  });
  if (failed)
    throw new Error(`npm could not install ${RUNTIME.name}: ${/^npm error .*/m.exec(stderr) ?? shortMessage}`);
  removeOtherSystems(partial);
  // Another home that shares this cache may have been faster.
  if (hasRuntime(cache)) discard();
  else renameSync(partial, runtimeFolder(cache));
}

export async function loadRuntime(cache: string, report: (progress: string) => void): Promise<Runtime> {
  if (!hasRuntime(cache)) {
    report(`installing ${RUNTIME.name}`);
    await install(cache);
  }
  try {
    return createRequire(join(runtimeFolder(cache), 'package.json'))(RUNTIME.name);
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    throw new Error(`the runtime does not load (${cause}). Delete ${runtimeFolder(cache)} to have it installed again`);
  }
}
