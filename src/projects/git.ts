import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { readText } from '../util/files.js';

export interface Location {
  /** The folder that stands for the project: a repository's main checkout, else the folder itself. */
  root: string;
  /** The checkout that holds the folder, which differs from `root` in a worktree. */
  checkout: string;
  /** As host/path, `origin` first. */
  remotes: string[];
  exists: boolean;
  isRepository: boolean;
  /** Tells the repository or folder from any other on this machine, and stays the same when it is renamed. */
  fingerprint?: string | undefined;
  /** For a submodule: a folder of the repository that holds it. */
  superproject?: string | undefined;
}

/** host/path without credentials, port or ".git", so that SSH and HTTPS clones match. */
export function normalizeRemote(url: string): string {
  const match =
    /^[a-z][\w+.-]*:\/\/(?:[^/]*@)?([^/:]*)(?::\d*)?(\/[^?#]*)/i.exec(url) ?? /^(?:[^/]*@)?([^/:]{2,}):(.+)$/.exec(url);
  const name = match?.[1] ? `${match[1]}/${match[2]?.replace(/^\/+/, '')}`.toLowerCase() : (match?.[2] ?? url);
  return name.replace(/(?:\/?\.git)?\/*$/, '');
}

/** A folder that cannot be read is treated as missing. Its path still names a project. */
function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function remotesOf(commonDir: string): string[] {
  const config = attempt(() => readText(join(commonDir, 'config'))) ?? '';
  const remotes = [...config.matchAll(/^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*"?(.+?)"?\s*$/gim)];
  return remotes
    .sort((a, b) => Number(b[1] === 'origin') - Number(a[1] === 'origin'))
    .map(([, , url = '']) => normalizeRemote(url.startsWith('.') ? resolve(commonDir, '..', url) : url));
}

/** The git folder that a checkout shares with its worktrees. Undefined if the folder is no checkout. */
function commonDirOf(checkout: string): string | undefined {
  const dotGit = join(checkout, '.git');
  const stats = attempt(() => statSync(dotGit));
  if (!stats?.isFile()) return stats?.isDirectory() ? dotGit : undefined;
  const pointer = /^gitdir:\s*(.+?)\s*$/m.exec(attempt(() => readText(dotGit)) ?? '')?.[1];
  if (!pointer) return undefined;
  const gitDir = resolve(checkout, pointer);
  // If the main repository has been deleted, its `commondir` file is gone too, so the usual layout is assumed.
  const fallback = basename(dirname(gitDir)) === 'worktrees' ? '../..' : '.';
  return resolve(gitDir, attempt(() => readText(join(gitDir, 'commondir')))?.trim() ?? fallback);
}

/** The time of birth guards against a reused inode. Where the file system keeps none, there is no fingerprint. */
function fingerprintOf(folder: string): string | undefined {
  const stats = attempt(() => statSync(folder, { bigint: true }));
  return stats?.ino && stats.birthtimeNs ? `${stats.ino}-${stats.birthtimeNs}` : undefined;
}

const realPathOf = (path: string): string => attempt(() => realpathSync(path)) ?? path;

/** A Windows path in a transcript that is read on another system. It cannot exist here. */
function foreignLocation(cwd: string): Location {
  const folder = posix
    .normalize(cwd.replaceAll('\\', '/'))
    .replace(/\/$/, '')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return { root: folder, checkout: folder, remotes: [], exists: false, isRepository: false };
}

const SUBMODULE_GIT_DIR = /[/\\]\.git[/\\](?:worktrees[/\\][^/\\]+[/\\])?modules[/\\]/;

function repositoryLocation(checkout: string, commonDir: string): Location {
  const parent = dirname(checkout);
  return {
    root: realPathOf(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir),
    checkout: realPathOf(checkout),
    remotes: remotesOf(commonDir),
    exists: true,
    isRepository: true,
    fingerprint: fingerprintOf(commonDir),
    superproject: SUBMODULE_GIT_DIR.test(commonDir) && parent !== checkout ? parent : undefined,
  };
}

/** Reads git's own files, so that it needs no git program and no child process on the read path. */
export function locate(cwd: string): Location {
  if (process.platform !== 'win32' && !cwd.startsWith('/')) return foreignLocation(cwd);
  const folder = realPathOf(resolve(cwd));
  for (let checkout = folder; ; checkout = dirname(checkout)) {
    const commonDir = commonDirOf(checkout);
    if (commonDir) return repositoryLocation(checkout, commonDir);
    if (dirname(checkout) === checkout) break;
  }
  return {
    root: folder,
    checkout: folder,
    remotes: [],
    exists: attempt(() => statSync(folder)) !== undefined,
    isRepository: false,
    fingerprint: fingerprintOf(folder),
  };
}
