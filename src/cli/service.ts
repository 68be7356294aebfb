import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { BIN_PATH, durableNode } from '../agents/launch.js';
import { DreamdError } from '../base/errors.js';
import { type Env, type Home, prepareHome } from '../base/home.js';
import { PACKAGE_ROOT } from '../base/version.js';

/** One word of a unit file. systemd expands "%" everywhere, and reads C escapes inside quotes. */
const quoted = (text: string): string =>
  `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('%', '%%')}"`;

/** The packaged unit, with this installation's paths. Node is named in full, since systemd has no version manager's PATH. */
export function systemdUnit(home: Home, env: Env): string {
  const lines: Record<string, string> = {
    ExecStart: `${quoted(durableNode(env))} ${quoted(BIN_PATH).replaceAll('$', '$$$$')} serve`,
    Environment: quoted(`DREAMD_HOME=${home.root}`),
    ReadWritePaths: quoted(home.root),
  };
  const template = readFileSync(new URL('systemd/dreamd.service', PACKAGE_ROOT), 'utf8');
  return template.replace(/^(ExecStart|Environment|ReadWritePaths)=.*$/gm, (_, key: string) => `${key}=${lines[key]}`);
}

/** Writes the unit and returns its path. Starting it is left to the person. */
export function installService(home: Home, env: Env): string {
  if (process.platform !== 'linux') {
    throw new DreamdError(
      'invalid_request',
      'service install writes a systemd unit, which needs Linux.',
      'Use "dreamd start".',
    );
  }
  // The unit cannot start while its writable folder is missing.
  prepareHome(home);
  const folder = join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'systemd', 'user');
  mkdirSync(folder, { recursive: true });
  const path = join(folder, 'dreamd.service');
  writeFileSync(path, systemdUnit(home, env));
  return path;
}
