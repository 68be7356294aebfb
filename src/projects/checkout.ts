import { existsSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import type { Env } from '../config/home.js';
import { redact } from '../text/redact.js';
import { clip, truncateMiddle } from '../text/strings.js';
import { unique } from '../util/collections.js';
import { systemCode } from '../util/errors.js';
import { plainLines } from '../util/files.js';

const MAX_FILE_BYTES = 512 * 1024;
const MAX_GREP_FILES = 30;
const GREP_FOUND_NOTHING = 1;
const GIT_LIMITS = { timeout: 20_000, maxBuffer: 64 * 1024 * 1024 };
/** Files that hold little but secrets, in shapes that redaction may not know. */
const CREDENTIALS =
  /(?:^|\/)(?:\.env(?:\.(?!example$|sample$)[\w.-]+)?|\.npmrc|\.netrc|id_(?:rsa|ecdsa|ed25519)|[^/]*\.(?:pem|key|p12))$/i;

const INSTRUCTION_FILES = [
  'AGENTS.md',
  'CLAUDE.md',
  'GEMINI.md',
  '.claude/CLAUDE.md',
  '.github/copilot-instructions.md',
];

/** What was asked for cannot or may not be read. Its message says why. */
export class UnreadableError extends Error {}

function nothingIfUnreadable(error: unknown): string {
  if (error instanceof UnreadableError) return '';
  throw error;
}

/** The tracked files of a project's repository: read-only, redacted, and nothing outside them. */
export class Checkout {
  private tracked: Promise<Set<string>> | undefined;
  private readonly folder: string | undefined;

  constructor(
    folders: string[],
    private readonly env: Env,
    private readonly signal: AbortSignal,
  ) {
    this.folder = folders.find((folder) => existsSync(join(folder, '.git')));
  }

  get exists(): boolean {
    return this.folder !== undefined;
  }

  files(): Promise<Set<string>> {
    this.tracked ??= this.git('ls-files', '-z').then((paths) => new Set(paths));
    return this.tracked;
  }

  async read(path: string): Promise<string> {
    const tracked = await this.files();
    const name = posix.normalize(path);
    const unreadable = new UnreadableError('That is not a tracked text file of the repository.');
    if (!this.folder || !tracked.has(name)) throw unreadable;
    try {
      const [root, real] = await Promise.all([realpath(this.folder), realpath(join(this.folder, name))]);
      // A link, or a folder that has become one, may lead outside or to a file that git ignores.
      const target = relative(root, real).replaceAll(sep, '/');
      const stats = tracked.has(target) && !CREDENTIALS.test(target) ? await stat(real) : undefined;
      const text = stats?.isFile() && stats.size <= MAX_FILE_BYTES ? await readFile(real, 'utf8') : undefined;
      if (text === undefined || text.includes('\0')) throw unreadable;
      return redact(plainLines(text));
    } catch (error) {
      throw systemCode(error) ? unreadable : error;
    }
  }

  /** Git only finds the files. Lines come from their redacted text, so that no search can spell out a secret. */
  async grep(text: string): Promise<string> {
    if (!/^[^\n\0]{2,200}$/.test(text)) throw new UnreadableError('A search takes one line of 2 to 200 characters.');
    const paths = await this.git('grep', '-z', '-l', '-I', '-i', '-F', '-e', text);
    const hits: string[] = [];
    for (const path of paths.slice(0, MAX_GREP_FILES)) {
      const content = await this.read(path).catch(nothingIfUnreadable);
      for (const [at, line] of content.split('\n').entries())
        if (line.toLowerCase().includes(text.toLowerCase())) hits.push(`${path}:${at + 1}: ${clip(line, 200)}`);
    }
    if (paths.length > MAX_GREP_FILES) hits.unshift(`(Only the first ${MAX_GREP_FILES} files with it were read.)`);
    return hits.join('\n');
  }

  /** The text of the project's instruction files. One is often a link to another, and is then included once. */
  async instructions(maxChars: number): Promise<string> {
    if (!this.exists) return '';
    const texts = await Promise.all(INSTRUCTION_FILES.map((path) => this.read(path).catch(nothingIfUnreadable)));
    return truncateMiddle(unique(texts).join('\n').trim(), Math.floor(maxChars));
  }

  private async git(...args: string[]): Promise<string[]> {
    if (!this.folder) throw new UnreadableError('This project has no repository on this machine.');
    const { execa } = await import('execa');
    this.signal.throwIfAborted();
    // A repository's own settings could otherwise name a program to run.
    const { failed, exitCode, stdout } = await execa('git', ['-c', 'core.fsmonitor=false', ...args], {
      ...GIT_LIMITS,
      cwd: this.folder,
      env: { PATH: this.env.PATH, HOME: this.env.HOME },
      extendEnv: false,
      stdin: 'ignore',
      cancelSignal: this.signal,
      reject: false,
    });
    this.signal.throwIfAborted();
    if (exitCode === GREP_FOUND_NOTHING) return [];
    if (failed) throw new UnreadableError('Git cannot read the repository.');
    return stdout.split('\0').filter(Boolean);
  }
}
