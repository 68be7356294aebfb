import type { ChildProcess } from 'node:child_process';
import { devNull } from 'node:os';
import type { Env } from '../config/home.js';
import { DreamdError, systemCode } from '../util/errors.js';
import { LIMITS, tooLarge } from '../util/limits.js';

const MAX_OUTPUT_BYTES = LIMITS.transcriptBytes;
const MAX_ERROR_BYTES = 64 * 1024;
const IS_WINDOWS = process.platform === 'win32';

/** git ran, and failed or took too long. The message is git's own, and may hold the remote's URL. */
export class GitError extends Error {}

export interface GitOptions {
  /** A bare repository. */
  folder: string;
  env: Env;
  timeout: number;
  signal: AbortSignal;
}

const CONFIG = [`core.hooksPath=${devNull}`, 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];

/** Of git's variables, only those for reaching a remote are kept. Others could select another repository, or turn on tracing. */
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

/** Also ends the helpers that git started, such as ssh. */
async function killTree(child: Pick<ChildProcess, 'pid' | 'kill'>): Promise<void> {
  if (!child.pid) return;
  if (IS_WINDOWS) {
    // Windows has no process groups, and there git.exe is only a launcher for the real one.
    const { execa } = await import('execa');
    await execa('taskkill', ['/pid', String(child.pid), '/t', '/f'], { reject: false });
    child.kill();
    return;
  }
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch (error) {
    if (systemCode(error) !== 'ESRCH' && systemCode(error) !== 'EPERM') throw error;
  }
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Returns what git printed. */
export async function runGit(options: GitOptions, args: string[], input = ''): Promise<Buffer> {
  const { execa } = await import('execa');
  const { folder, timeout, signal } = options;
  signal.throwIfAborted();
  const child = execa('git', [...CONFIG.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: folder,
    env: environmentFor(options),
    extendEnv: false,
    // In a session of its own, ssh has no terminal to prompt on, and git can be killed with all that it started.
    detached: !IS_WINDOWS,
    input,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    reject: false,
  });
  // execa's own `timeout` and `cancelSignal` would end git alone, and then wait for its helpers.
  const deadline = AbortSignal.timeout(timeout);
  const stop = AbortSignal.any([signal, deadline]);
  const kill = (): void => {
    // A helper that left the group, such as an ssh master, may still hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
    void killTree(child);
  };
  stop.addEventListener('abort', kill);
  const result = await child.finally(() => stop.removeEventListener('abort', kill));

  signal.throwIfAborted();
  if (child.pid === undefined) {
    const hint = "Install git, and put it on the daemon's PATH.";
    throw new DreamdError('sync_failed', `git cannot be run (${result.code}).`, hint);
  }
  if (result.isMaxBuffer) throw tooLarge("The remote's branch", MAX_OUTPUT_BYTES);
  if (deadline.aborted) throw new GitError(`no answer within ${timeout / 1000} s (sync.timeout)`);
  if (result.exitCode !== 0) {
    const message = asBuffer(result.stderr).toString('utf8', 0, MAX_ERROR_BYTES);
    throw new GitError(message || `git ${args[0]} ended with ${result.exitCode ?? result.signal}`);
  }
  return asBuffer(result.stdout);
}
