import { clip, percentDecode } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { credentialsIn, withoutCredentials } from '../util/remote-url.js';
import { GitError, type GitOptions, runGit } from './git.js';

export interface Address {
  remote: string;
  branch: string;
}

export interface TreeEntry {
  path: string;
  /** Not a link or a submodule. */
  isFile: boolean;
  size: number;
  object: string;
}

/** What to commit: new contents by path, with null to delete. */
export type Writes = Map<string, string | null>;

export interface Signature {
  name: string;
  email: string;
  at: number;
}

const FETCHED = 'refs/dreamd/fetched';
const OUTGOING = 'refs/dreamd/outgoing';

// The syntax of git fast-import.
const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
const identity = (text: string): string => text.replace(/[<>\p{Cc}]/gu, '');

/** One branch of a remote, read and written as git objects. Nothing is checked out, so no name in it reaches the disk. */
export class Branch {
  constructor(
    private readonly address: Address,
    private readonly git: GitOptions,
  ) {}

  private get ref(): string {
    return `refs/heads/${this.address.branch}`;
  }

  /** The commit that the branch is at, or null if the remote has no such branch. */
  async tip(): Promise<string | null> {
    const lines = await this.runOnRemote(['ls-remote', '--', this.address.remote, this.ref]);
    const line = lines.split('\n').find((text) => text.endsWith(`\t${this.ref}`));
    return line?.split('\t')[0] ?? null;
  }

  /** A shallow fetch, since the history may hold text that has since been erased. */
  async fetch(): Promise<{ commit: string; entries: TreeEntry[] }> {
    const flags = ['--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules'];
    await this.runOnRemote(['fetch', ...flags, '--', this.address.remote, `+${this.ref}:${FETCHED}`]);
    const listing = await this.run(['ls-tree', '-r', '-z', '--long', FETCHED]);
    const entries = [...listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g)].map(
      ([, mode = '', object = '', size, path = '']) => ({
        path,
        object,
        isFile: mode.startsWith('100'),
        size: Number(size),
      }),
    );
    return { commit: await this.run(['rev-parse', FETCHED]), entries };
  }

  /** The text of these files, by path. */
  async read(files: TreeEntry[]): Promise<Map<string, string>> {
    if (files.length === 0) return new Map();
    const output = await runGit(this.git, ['cat-file', '--batch'], files.map(({ object }) => `${object}\n`).join(''));
    // Each object is a header line, its bytes and a newline.
    let end = -1;
    return new Map(
      files.map(({ path, size }) => {
        const start = output.indexOf('\n', end + 1) + 1;
        end = start + size;
        return [path, output.toString('utf8', start, end)];
      }),
    );
  }

  /** Commits the writes on top of `parent`. Returns false if another machine pushed first. It never forces the push. */
  async push(parent: string | null, writes: Writes, { name, email, at }: Signature): Promise<boolean> {
    const stream = [
      `commit ${OUTGOING}\ncommitter ${identity(name)} <${identity(email)}> ${Math.floor(at / 1000)} +0000\n`,
      data('Sync memory\n'),
      parent ? `from ${parent}\n` : '',
      ...[...writes].map(([path, content]) =>
        content === null ? `D ${quoted(path)}\n` : `M 100644 inline ${quoted(path)}\n${data(content)}`,
      ),
    ];
    await runGit(this.git, ['-c', 'core.ignoreCase=false', 'fast-import', '--quiet', '--force'], stream.join(''));
    const flags = ['--quiet', '--no-verify', '--no-signed', '--no-follow-tags', '--recurse-submodules=no'];
    try {
      await runGit(this.git, ['push', ...flags, '--', this.address.remote, `${OUTGOING}:${this.ref}`]);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if ((await this.tip()) !== parent || /cannot lock ref/.test(error.message)) return false;
      throw new DreamdError(
        'sync_failed',
        `The remote refused the push: ${this.causeOf(error)}.`,
        `Check that you may write to its branch "${this.address.branch}".`,
      );
    }
    return true;
  }

  private async run(args: string[]): Promise<string> {
    return (await runGit(this.git, args)).toString().trimEnd();
  }

  private async runOnRemote(args: string[]): Promise<string> {
    try {
      return await this.run(args);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new DreamdError(
        'unavailable',
        `The remote cannot be reached: ${this.causeOf(error)}.`,
        'Nothing is lost, and the next sync catches up.',
      );
    }
  }

  /** git's message, shortened and without credentials. */
  private causeOf({ message }: GitError): string {
    const { remote } = this.address;
    const cause = credentialsIn(remote)
      .flatMap((secret) => [secret, percentDecode(secret)])
      .reduce((text, secret) => text.replaceAll(secret, '***'), message.replaceAll(remote, withoutCredentials(remote)))
      .replace(/^(?:fatal|error): |^hint:.*|^Please make sure[\s\S]*/gm, '');
    return clip(cause, 300).replace(/\.$/, '');
  }
}
