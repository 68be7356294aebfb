import { execFile, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import type { Env } from '../config/home.js';
import { DreamdError, systemCode } from '../util/errors.js';
import { LIMITS, tooLarge } from '../util/limits.js';

const MAX_OUTPUT_BYTES = LIMITS.transcriptBytes;
const MAX_ERROR_CHARS = 8000;

/** git ran, and failed or took too long. The message is git's own, and may hold the remote's URL. */
export class GitError extends Error {}

export interface GitOptions {
  /** A bare repository. */
  folder: string;
  env: Env;
  timeout: number;
  signal: AbortSignal;
}

const OPTIONS = [`core.hooksPath=${devNull}`, 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];

/** The person's way to reach a remote stays. What points git at a repository, or makes it trace, goes. */
const isKept = (name: string): boolean =>
  !name.startsWith('GIT_') || /^GIT_(?:SSH|SSL|PROXY|HTTP|CONFIG_|EXEC_PATH)/.test(name);

const environmentFor = ({ env, folder }: GitOptions): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name))),
  GIT_DIR: folder,
  GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  LC_ALL: 'C',
});

export function runGit(options: GitOptions, args: string[], input = ''): Promise<Buffer> {
  const { folder, timeout, signal } = options;
  signal.throwIfAborted();
  // A session of its own has no terminal for ssh to prompt on, and can be ended with all that it started.
  const detached = process.platform !== 'win32';
  const child = spawn('git', [...OPTIONS.flatMap((option) => ['-c', option]), ...args], {
    cwd: folder,
    env: environmentFor(options),
    detached,
    windowsHide: true,
  });
  const output: Buffer[] = [];
  let bytes = 0;
  let errors = '';
  let failure: unknown;

  const end = (reason: unknown): void => {
    failure ??= reason;
    // A helper that left the group, such as an ssh master, may still hold the pipes.
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    if (!child.pid) return;
    // Windows has no process groups, and there git.exe is only a launcher for the real one.
    if (!detached)
      return void execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }, () =>
        child.kill(),
      );
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch (error) {
      if (!/^(?:ESRCH|EPERM)$/.test(systemCode(error) ?? '')) throw error;
    }
  };
  const onAbort = (): void => end(signal.reason);
  const timer = setTimeout(() => end(new GitError(`no answer within ${timeout / 1000} s (sync.timeout)`)), timeout);
  signal.addEventListener('abort', onAbort);

  child.stdout.on('data', (chunk: Buffer) => {
    output.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_OUTPUT_BYTES) end(tooLarge("The remote's branch", MAX_OUTPUT_BYTES));
  });
  child.stderr.on('data', (chunk: Buffer) => {
    if (errors.length < MAX_ERROR_CHARS) errors += chunk;
  });
  // If git stops reading, its exit code says why.
  child.stdin.on('error', () => undefined).end(input);
  child.on('error', (error) => {
    failure ??= new DreamdError(
      'sync_failed',
      `git cannot be run (${systemCode(error)}).`,
      "Install git, and put it on the daemon's PATH.",
    );
  });
  return new Promise((resolve, reject) => {
    child.on('close', (code) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      if (failure || code !== 0) reject(failure ?? new GitError(errors || `git ${args[0]} ended with ${code}`));
      else resolve(Buffer.concat(output));
    });
  });
}
