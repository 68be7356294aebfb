import { chmodSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import hook from '../agents/dreamd-hook.cjs';
import { BIN_PATH, stableNodePath } from '../agents/launch.js';
import { shellLine } from '../agents/shell-quote.js';
import { type Env, type Home, prepareHome } from '../config/home.js';
import { loadSettings } from '../config/settings.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { replaceFile } from '../util/replace-file.js';
import { PACKAGE_ROOT } from '../util/version.js';

/** dreamd's own settings belong in config.yaml. The service manager sets the others itself, for each login. */
const NOT_FOR_A_SERVICE = /^(?:DREAMD_.*|HOME|TMPDIR|TMP|TEMP|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/;
/** Where ssh-agent, sshd and launchd put a socket that gets a new name at each login. */
const SOCKET_OF_ONE_LOGIN = /\/ssh-\w+\/agent\.\d+$|\/\.ssh\/agent\/s\.|\/com\.apple\.launchd\./;
/** Every other provider runs a program, which writes files outside dreamd's home. */
const IN_PROCESS_PROVIDERS: string[] = ['rules', 'anthropic', 'openai'];

/**
 * A service manager gives a bare environment, in which git, ssh or a model's program may be missing or not logged in.
 */
function serviceVariables(home: Home, env: Env): [string, string][] {
  const folders = (env.PATH || '/usr/local/bin:/usr/bin:/bin').split(delimiter);
  // The agents' programs are scripts that look for Node on the PATH.
  const PATH = unique([...folders, dirname(stableNodePath(env))]).join(delimiter);
  const inherited = Object.entries({ ...hook.withoutKeys(env), PATH }).filter(
    ([name, value]) => !NOT_FOR_A_SERVICE.test(name) && !(name === 'SSH_AUTH_SOCK' && SOCKET_OF_ONE_LOGIN.test(value)),
  );
  return [['DREAMD_HOME', home.root], ['DREAMD_SERVICE', '1'], ...inherited];
}

/** One word of a unit file. systemd expands "%" everywhere, and reads C escapes inside quotes. */
const quoted = (text: string): string =>
  `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('%', '%%')}"`;

/**
 * The packaged unit, with this installation's paths. Node is named in full, since systemd has no version manager's
 * PATH.
 */
function systemdUnit(home: Home, env: Env): string {
  const settings = loadSettings(home, env);
  // A model's program keeps files of its own, and git may push to a folder or renew a credential.
  const writesOutside = !IN_PROCESS_PROVIDERS.includes(settings['model.provider']) || settings['sync.remote'] !== null;
  const lines: Record<string, string> = {
    ExecStart: `${quoted(stableNodePath(env))} ${quoted(BIN_PATH).replaceAll('$', '$$$$')} serve`,
    Environment: serviceVariables(home, env)
      .map((variable) => quoted(variable.join('=')))
      .join('\nEnvironment='),
    ReadWritePaths: [quoted(home.root), ...(writesOutside ? ['%h', '/tmp'] : [])].join(' '),
    ProtectHome: writesOutside ? 'no' : 'read-only',
  };
  const template = readFileSync(new URL('systemd/dreamd.service', PACKAGE_ROOT), 'utf8');
  return template.replace(
    /^(ExecStart|Environment|ReadWritePaths|ProtectHome)=.*$/gm,
    (_, key: string) => `${key}=${lines[key]}`,
  );
}

const xml = (text: string): string => text.replace(/[&<>\r]/g, (char) => `&#${char.charCodeAt(0)};`);

function launchdAgent(home: Home, env: Env): string {
  const values: Record<string, string> = {
    NODE: xml(stableNodePath(env)),
    BIN: xml(BIN_PATH),
    LOG: xml(home.log),
    VARIABLES: serviceVariables(home, env)
      .map(([name, value]) => `<key>${xml(name)}</key><string>${xml(value)}</string>`)
      .join('\n    '),
  };
  const template = readFileSync(new URL('systemd/dreamd.plist', PACKAGE_ROOT), 'utf8');
  return template.replace(/@([A-Z]+)@/g, (_, key: string) => values[key] ?? '');
}

/** Warns of what works from this shell but will not work in the service. */
function cautionsFor(home: Home, env: Env): string[] {
  const settings = loadSettings(home, env);
  const key = `${settings['model.provider'].toUpperCase()}_API_KEY`;
  const socket = env.SSH_AUTH_SOCK ?? '';
  const cautions: string[] = [];
  if (env[key] && settings['model.apiKeyFile'] === null)
    cautions.push(`The service does not get ${key}. Set model.apiKeyFile.`);
  // launchd gives its own socket to what it starts.
  if (SOCKET_OF_ONE_LOGIN.test(socket) && !socket.includes('com.apple.launchd'))
    cautions.push(
      "The service does not get this SSH_AUTH_SOCK, which lasts for one login. For sync over SSH, give the agent's socket a fixed path.",
    );
  return cautions;
}

export interface Service {
  path: string;
  content: string;
  cautions: string[];
  /** The commands that start the service. They are printed, and never run. */
  commands: string[];
}

export function serviceFor(home: Home, env: Env): Service {
  const userHome = env.HOME || homedir();
  if (process.platform === 'darwin') {
    const path = join(userHome, 'Library', 'LaunchAgents', 'dreamd.plist');
    return {
      path,
      content: launchdAgent(home, env),
      cautions: cautionsFor(home, env),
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
    cautions: cautionsFor(home, env),
    commands: ['systemctl --user daemon-reload', 'systemctl --user enable --now dreamd'],
  };
}

export function installService(home: Home, { path, content }: Service): void {
  // Neither systemd nor launchd can start the service while the home is missing.
  prepareHome(home);
  replaceFile(path, content);
  // A proxy's address may hold a password, and an earlier version of the file was readable by all.
  chmodSync(path, 0o600);
}
