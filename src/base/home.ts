import { createHmac, randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { makeFolder, readText, writeAtomically } from './files.js';

export type Env = Record<string, string | undefined>;

export type Home = Record<
  | 'root'
  | 'daemonInfo'
  | 'daemonLock'
  | 'token'
  | 'curlrc'
  | 'config'
  | 'database'
  | 'dreamLock'
  | 'memory'
  | 'log'
  | 'temp',
  string
>;

export function homeOf(env: Env): Home {
  const root = resolve((env.DREAMD_HOME || '~/.dreamd').replace(/^~(?=$|\/)/, () => env.HOME || homedir()));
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
  };
}

export function prepareHome(home: Home): void {
  makeFolder(home.root);
  chmodSync(home.root, 0o700);
}

export const readToken = (home: Home): string | undefined => readText(home.token)?.trim() || undefined;

export function ensureToken(home: Home): string {
  const stored = readToken(home);
  const token = stored ?? randomBytes(32).toString('hex');
  if (!stored) writeAtomically(home.token, token);
  writeAtomically(home.curlrc, `header = ${JSON.stringify(`Authorization: Bearer ${token}`)}\n`);
  return token;
}

/** Shows a client that the process on a port knows this home's token, before the client sends it anything. */
export const identityProof = (token: string, challenge: string, pid: number, port: number): string =>
  createHmac('sha256', token).update(`${challenge} ${pid} ${port}`).digest('hex');
