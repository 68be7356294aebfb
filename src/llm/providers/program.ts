import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Env, homeOf } from '../../config/home.js';
import { MODEL_FOLDER } from '../../ingest/model-folder.js';
import { redact } from '../../text/redact.js';
import { clip } from '../../text/strings.js';
import { systemCode } from '../../util/errors.js';
import { makeFolder, plainLines } from '../../util/files.js';
import { ModelFailure, noticeIn, saysTooLong, setupFailure } from '../failure.js';
import type { Prompt } from '../provider.js';
import { NO_USAGE, type TokenUsage } from '../spend.js';
import { estimatedUsage } from '../usage.js';

// What the providers that run a program share.

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
/** A key would turn a subscription into metered billing, and Claude Code will not start inside itself. */
const WITHHELD = /_API_KEY$|^ANTHROPIC_AUTH_TOKEN$|^CLAUDECODE$/;

/** Replaces an agent's own long system prompt where a prompt has no system text to put in its place. */
export const DEFAULT_SYSTEM = 'Follow the instructions in the message. You have no tools.';

export interface Launch {
  /** What an error calls the program. */
  name: string;
  command: string[];
  /** The daemon's environment. Its keys are withheld. */
  env: Env;
  /** Added to it, keys included. */
  variables: Env;
  input: string;
  /** Where its empty working folder is made. By default, among the system's temporary files. */
  parentFolder?: string;
  maxOutputBytes?: number;
}

export interface Exit {
  code: number | undefined;
  stdout: string;
  stderr: string;
}

async function inNewFolder<Result>(prefix: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(prefix);
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A folder for the files of one call. It is in dreamd's home, which is private and clears what a crash left there. */
export function withCallFolder<Result>(env: Env, work: (folder: string) => Promise<Result>): Promise<Result> {
  const { temp } = homeOf(env);
  makeFolder(temp);
  return inNewFolder(join(temp, 'model-'), work);
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (systemCode(error) !== 'ESRCH' && systemCode(error) !== 'EPERM') throw error;
  }
}

/** Runs a program with no shell, in an empty folder, and ends it with its children when `signal` fires. */
export async function runProgram(launch: Launch, signal: AbortSignal): Promise<Exit> {
  const { execa } = await import('execa');
  signal.throwIfAborted();
  const { name, input, parentFolder = tmpdir(), maxOutputBytes = MAX_OUTPUT_BYTES } = launch;
  const [program = '', ...args] = launch.command;
  const inherited = Object.fromEntries(Object.entries(launch.env).filter(([variable]) => !WITHHELD.test(variable)));
  const isWindows = process.platform === 'win32';
  return inNewFolder(join(parentFolder, MODEL_FOLDER), async (cwd) => {
    const env = { ...inherited, ...launch.variables, DREAMD_DISABLE: '1', PWD: cwd };
    // Detached, it leads a process group, which can be ended as one.
    const options = { cwd, env, extendEnv: false, input, detached: !isWindows, maxBuffer: maxOutputBytes };
    const child = execa(program, args, { ...options, encoding: 'buffer', reject: false });
    const kill = (): void => {
      if (child.pid === undefined) return;
      if (!isWindows) killGroup(child.pid);
      else if (child.exitCode === null) void execa('taskkill', ['/pid', `${child.pid}`, '/t', '/f'], { reject: false });
    };
    signal.addEventListener('abort', kill);
    // A child that it left behind would keep the pipes open.
    child.on('exit', kill);
    // At maxBuffer execa closes the pipe before its end, which does not stop every program.
    for (const pipe of [child.stdout, child.stderr]) pipe.on('close', () => pipe.readableEnded || kill());
    const result = await child.finally(() => signal.removeEventListener('abort', kill));
    signal.throwIfAborted();
    if (child.pid === undefined) throw setupFailure(`Cannot run ${name}, ${program}: ${result.code}.`);
    if (result.isMaxBuffer) throw new ModelFailure('maxTokens', `${name} printed over ${maxOutputBytes} bytes.`);
    const text = (bytes: Uint8Array): string => plainLines(new TextDecoder().decode(bytes)).trim();
    return { code: result.exitCode, stdout: text(result.stdout), stderr: text(result.stderr) };
  });
}

const NOT_SIGNED_IN =
  /\b401\b|unauthori[sz]ed|auth method|(?:log|sign) ?in again|authoriz\w+ is required|api key not valid/i;
const UNKNOWN_OPTION = /unknown (?:option|argument)|unexpected argument|unrecognized subcommand/i;
const UNKNOWN_MODEL =
  /\b404\b|entity was not found|\bmodels?\b.{0,80}\b(?:not (?:supported|found|exist)|is unavailable)/i;
const CUT_OFF = /output token maximum|max_output_tokens/i;
const REJECTED_BEFORE_RUNNING =
  /\b(?:429|503|529)\b|rate limit|overloaded|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|unable to connect/i;

/** The failure of a program that has ended, from the error that it printed and any usage that it reported. */
export function programFailure(
  name: string,
  prompt: Prompt,
  { code }: Exit,
  errorText: string,
  usage?: TokenUsage,
): ModelFailure {
  const cause = clip(redact(errorText.slice(0, 2000)), 240);
  if (saysTooLong(cause))
    return new ModelFailure('tooLong', `${name} says that the prompt is too long.`, { usage: usage ?? NO_USAGE });
  if (CUT_OFF.test(cause)) return new ModelFailure('maxTokens', `${name} says that the answer was cut off.`, { usage });
  const notice = noticeIn(cause);
  if (notice) return notice;
  if (NOT_SIGNED_IN.test(cause)) return setupFailure(`${name} is not signed in: ${cause}`);
  if (UNKNOWN_OPTION.test(cause)) return setupFailure(`${name} refuses an option, and may need an update: ${cause}`);
  if (UNKNOWN_MODEL.test(cause)) return setupFailure(`${name} refuses model.extract or model.dream: ${cause}`);
  const cost = usage ?? (REJECTED_BEFORE_RUNNING.test(cause) ? NO_USAGE : estimatedUsage(prompt, ''));
  return new ModelFailure('busy', `${name} failed with exit code ${code}: ${cause}`, { usage: cost });
}

/** The line in which a program that printed no structured error most likely gives the cause. */
export function errorLineOf({ stdout, stderr }: Exit): string {
  const lines = (stderr || stdout).slice(-20_000).split('\n');
  return (
    lines.find((line) => UNKNOWN_OPTION.test(line)) ??
    lines.findLast((line) => /^error\b/i.test(line)) ??
    lines.at(-1) ??
    ''
  );
}
