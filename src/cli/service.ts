import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { BIN_PATH, durableNode, shellLine } from '../agents/launch.js';
import { DreamdError } from '../base/errors.js';
import { type Env, type Home, prepareHome } from '../base/home.js';
import { loadSettings } from '../base/settings.js';
import { PACKAGE_ROOT } from '../base/version.js';

/** One word of a unit file. systemd expands "%" everywhere, and reads C escapes inside quotes. */
const quoted = (text: string): string =>
  `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('%', '%%')}"`;

/** The packaged unit, with this installation's paths. Node is named in full, since systemd has no version manager's PATH. */
function systemdUnit(home: Home, env: Env): string {
  const settings = loadSettings(home, env);
  // A model's command keeps files of its own, and git may push to a folder or renew a credential.
  const isOpen = settings['model.provider'] === 'command' || settings['sync.remote'] !== null;
  const lines: Record<string, string> = {
    ExecStart: `${quoted(durableNode(env))} ${quoted(BIN_PATH).replaceAll('$', '$$$$')} serve`,
    Environment: quoted(`DREAMD_HOME=${home.root}`),
    ReadWritePaths: [quoted(home.root), ...(isOpen ? ['%h', '/tmp'] : [])].join(' '),
    ProtectHome: isOpen ? 'no' : 'read-only',
  };
  const template = readFileSync(new URL('systemd/dreamd.service', PACKAGE_ROOT), 'utf8');
  return template.replace(
    /^(ExecStart|Environment|ReadWritePaths|ProtectHome)=.*$/gm,
    (_, key: string) => `${key}=${lines[key]}`,
  );
}

const xml = (text: string): string => text.replace(/[&<>\r]/g, (char) => `&#${char.charCodeAt(0)};`);

/** launchd gives an agent a bare PATH, on which git or a model's command may be missing. */
function launchdAgent(home: Home, env: Env): string {
  const values: Record<string, string> = {
    NODE: durableNode(env),
    BIN: BIN_PATH,
    HOME: home.root,
    LOG: home.log,
    PATH: env.PATH ?? '/usr/bin:/bin',
  };
  const template = readFileSync(new URL('systemd/dreamd.plist', PACKAGE_ROOT), 'utf8');
  return template.replace(/@([A-Z]+)@/g, (_, key: string) => xml(values[key] ?? ''));
}

export interface Service {
  path: string;
  content: string;
  /** Starting it is left to the person. */
  commands: string[];
}

export function serviceFor(home: Home, env: Env): Service {
  const userHome = env.HOME || homedir();
  if (process.platform === 'darwin') {
    const path = join(userHome, 'Library', 'LaunchAgents', 'dreamd.plist');
    return {
      path,
      content: launchdAgent(home, env),
      commands: [`launchctl bootstrap gui/$(id -u) ${shellLine([path])}`],
    };
  }
  if (process.platform !== 'linux') {
    throw new DreamdError(
      'invalid_request',
      'service install needs systemd on Linux, or launchd on macOS.',
      'Use "dreamd start".',
    );
  }
  return {
    path: join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'systemd', 'user', 'dreamd.service'),
    content: systemdUnit(home, env),
    commands: ['systemctl --user daemon-reload', 'systemctl --user enable --now dreamd'],
  };
}

export function installService(home: Home, { path, content }: Service): void {
  // Neither kind can start while the home is missing.
  prepareHome(home);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o644 });
}
