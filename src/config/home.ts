import { createHmac, randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { DreamdError } from '../util/errors.js';
import { makeFolder, readText, writeAtomically } from '../util/files.js';

export type Env = Record<string, string | undefined>;

/** The paths in a dreamd home. */
export interface Home {
  root: string;
  /** The running daemon's pid, address and version. */
  daemonInfo: string;
  daemonLock: string;
  token: string;
  curlrc: string;
  config: string;
  database: string;
  dreamLock: string;
  memory: string;
  log: string;
  temp: string;
  toolResults: string;
  sync: string;
  backups: string;
  connections: string;
  /** The folder where hooks leave hand-overs. */
  spool: string;
  /** The folder with the result of each agent's last hook. */
  hookReports: string;
  /** Written by `dreamd stop`. It stops the daemon, and keeps hooks from starting one. */
  stopMarker: string;
  /** Exists while a hook is starting the daemon, so that other hooks do not. */
  startMarker: string;
  /** Exists while a restore swaps files. It names the folder that holds the old ones. */
  restoreMarker: string;
}

export const expandTilde = (path: string, env: Env): string =>
  path.replace(/^~(?=$|[/\\])/, () => env.HOME || homedir());

/** The folder for the copy of a database that is made before a migration. */
export const backupsBeside = (database: string): string => join(dirname(database), 'backups');

export function homeOf(env: Env): Home {
  const root = resolve(expandTilde(env.DREAMD_HOME || '~/.dreamd', env));
  return {
    root,
    daemonInfo: join(root, 'daemon.json'),
    daemonLock: join(root, 'daemon.lock'),
    token: join(root, 'token'),
    curlrc: join(root, 'curlrc'),
    config: join(root, 'config.yaml'),
    database: join(root, 'dreamd.db'),
    dreamLock: join(root, 'dream.pid'),
    memory: join(root, 'memory'),
    log: join(root, 'dreamd.log'),
    temp: join(root, 'tmp'),
    toolResults: join(root, 'tool-results'),
    sync: join(root, 'sync'),
    backups: backupsBeside(join(root, 'dreamd.db')),
    restoreMarker: join(root, 'restoring'),
    // dreamd-hook.cts imports nothing, so it repeats some of these names.
    connections: join(root, 'connections.json'),
    spool: join(root, 'spool'),
    hookReports: join(root, 'hooks'),
    stopMarker: join(root, 'stopped'),
    startMarker: join(root, 'starting'),
  };
}

export function prepareHome(home: Home): void {
  const restoring = readText(home.restoreMarker);
  if (restoring !== null) {
    throw new DreamdError(
      'cannot_start',
      `A restore into ${home.root} has not finished.`,
      `Run "dreamd restore" again. What the home held before is in ${restoring}.`,
    );
  }
  makeFolder(home.root);
  chmodSync(home.root, 0o700);
}

export const readToken = (home: Home): string | undefined => readText(home.token)?.trim() || undefined;

export function ensureToken(home: Home): string {
  const stored = readToken(home);
  const token = stored ?? randomBytes(32).toString('hex');
  if (!stored) writeAtomically(home.token, token);
  // curl sends even a request for this machine through a proxy, which would see the token.
  const curlrc = `header = ${JSON.stringify(`Authorization: Bearer ${token}`)}\nnoproxy = "*"\n`;
  if (readText(home.curlrc) !== curlrc) writeAtomically(home.curlrc, curlrc);
  return token;
}

/** Shows a client that the process on a port knows this home's token, before the client sends it anything. */
export const identityProof = (token: string, challenge: string, pid: number, port: number): string =>
  createHmac('sha256', token).update(`${challenge} ${pid} ${port}`).digest('hex');
