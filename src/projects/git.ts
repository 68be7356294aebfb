import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { readText } from '../util/files.js';

export interface Location {
  /** The folder that stands for the project: a repository's main checkout, else the folder itself. */
  root: string;
  /** The checkout that holds the folder, which is another than `root` in a worktree. */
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

/** A folder that cannot be read is like one that is not there: its path still names a project. */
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

function commonDirOf(checkout: string): string | undefined {
  const dotGit = join(checkout, '.git');
  const stats = attempt(() => statSync(dotGit));
  if (!stats?.isFile()) return stats?.isDirectory() ? dotGit : undefined;
  const pointer = /^gitdir:\s*(.+?)\s*$/m.exec(attempt(() => readText(dotGit)) ?? '')?.[1];
  if (!pointer) return undefined;
  const gitDir = resolve(checkout, pointer);
  // A worktree may outlive its repository, and with it the file that names that.
  const fallback = basename(dirname(gitDir)) === 'worktrees' ? '../..' : '.';
  return resolve(gitDir, attempt(() => readText(join(gitDir, 'commondir')))?.trim() ?? fallback);
}

/** The time of birth guards against a reused inode. Where the file system keeps none, there is no fingerprint. */
function fingerprintOf(folder: string): string | undefined {
  const stats = attempt(() => statSync(folder, { bigint: true }));
  return stats?.ino && stats.birthtimeNs ? `${stats.ino}-${stats.birthtimeNs}` : undefined;
}

const real = (path: string): string => attempt(() => realpathSync(path)) ?? path;

/** Reads git's own files, so that it needs no git program and no child process on the read path. */
export function locate(cwd: string): Location {
  if (process.platform !== 'win32' && !cwd.startsWith('/')) {
    const foreign = posix
      .normalize(cwd.replaceAll('\\', '/'))
      .replace(/\/$/, '')
      .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
    return { root: foreign, checkout: foreign, remotes: [], exists: false, isRepository: false };
  }
  const folder = real(resolve(cwd));
  for (let checkout = folder; ; checkout = dirname(checkout)) {
    const commonDir = commonDirOf(checkout);
    if (commonDir) {
      const root = real(basename(commonDir) === '.git' ? dirname(commonDir) : commonDir);
      const superproject =
        /[/\\]\.git[/\\](?:worktrees[/\\][^/\\]+[/\\])?modules[/\\]/.test(commonDir) && dirname(checkout) !== checkout
          ? dirname(checkout)
          : undefined;
      const [remotes, fingerprint] = [remotesOf(commonDir), fingerprintOf(commonDir)];
      return { root, checkout: real(checkout), remotes, exists: true, isRepository: true, fingerprint, superproject };
    }
    if (dirname(checkout) === checkout) break;
  }
  const exists = attempt(() => statSync(folder)) !== undefined;
  return {
    root: folder,
    checkout: folder,
    remotes: [],
    exists,
    isRepository: false,
    fingerprint: fingerprintOf(folder),
  };
}
