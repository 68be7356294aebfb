import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../src/client/client.js';
import type { Home } from '../../src/config/home.js';
import { systemCode } from '../../src/util/errors.js';
import type { Random } from './load.js';

/** Each text that is to be erased has one such word, which the search index keeps as it is. */
const WORD = /zq[b-k]{6}zq/g;
const wordOf = (serial: number): string =>
  `zq${String(serial)
    .padStart(6, '0')
    .replace(/\d/g, (digit) => 'bcdefghijk'.charAt(Number(digit)))}zq`;

export const SESSION_PREFIX = 'erasable-';
const PROJECT = 'north';

/** The daemon may be writing, so a file or folder can go at any moment. */
function* contentsOf(folder: string): Iterable<[path: string, content: string]> {
  const ifThere = <Result>(read: () => Result): Result | undefined => {
    try {
      return read();
    } catch (error) {
      if (systemCode(error) === 'ENOENT') return undefined;
      throw error;
    }
  };
  for (const entry of ifThere(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* contentsOf(path);
    else yield [path, ifThere(() => readFileSync(path, 'latin1')) ?? ''];
  }
}

export type ErasureKind = 'note' | 'session';

interface Target {
  kind: ErasureKind;
  word: string;
  exists(client: Client): Promise<boolean>;
}

const isFound = (request: Promise<unknown>): Promise<boolean> =>
  request.then(
    () => true,
    (error: unknown) => (systemCode(error) === 'not_found' ? false : Promise.reject(error)),
  );

/** A client that erases sessions while they are being posted, purges notes, and looks for their text in the files. */
export class Eraser {
  answered = 0;
  isWaiting = false;
  private serial = 0;
  private readonly erased = new Set<string>();
  /** Its erasure has been asked for, and has not answered. */
  private asked: Target | undefined;
  private awaited: { kind: ErasureKind; resolve: () => void } | undefined;

  constructor(
    private readonly home: Home,
    private readonly random: Random,
  ) {}

  /** Resolves when the next erasure of this kind is asked for. */
  next(kind: ErasureKind): Promise<void> {
    return new Promise((resolve) => {
      this.awaited = { kind, resolve };
    });
  }

  async step(client: Client): Promise<void> {
    await sleep(this.random(300));
    const kind = this.awaited?.kind ?? (this.random(2) ? 'session' : 'note');
    await (kind === 'session' ? this.eraseSession(client) : this.purgeNote(client));
    const [problem] = this.leaks();
    if (problem) throw new Error(problem);
  }

  /** After a restart. An erasure that was cut off must be whole or undone. */
  async check(client: Client): Promise<string[]> {
    if (this.asked && !(await this.asked.exists(client))) this.erased.add(this.asked.word);
    this.asked = undefined;
    return this.leaks();
  }

  private leaks(): string[] {
    return [...contentsOf(this.home.root)].flatMap(([path, content]) => {
      const word = content.match(WORD)?.find((found) => this.erased.has(found));
      return word ? `erased text is in ${path}: ${word}` : [];
    });
  }

  private async erase(target: Target, request: () => Promise<unknown>): Promise<void> {
    this.asked = target;
    this.isWaiting = true;
    if (this.awaited?.kind === target.kind) {
      this.awaited.resolve();
      this.awaited = undefined;
    }
    await request().finally(() => {
      this.isWaiting = false;
    });
    this.asked = undefined;
    this.erased.add(target.word);
    this.answered++;
  }

  private async purgeNote(client: Client): Promise<void> {
    const word = wordOf(this.serial++);
    const { id } = await client.call('memories.create', { project: PROJECT, body: `Deploy to ${word}`, pinned: true });
    await client.call('memories.update', { id, body: `Deploy to ${word} at night` });
    await client.call('search', { project: PROJECT, q: word });
    await sleep(this.random(100));
    const exists = (now: Client): Promise<boolean> => isFound(now.call('memories.get', { id }));
    await this.erase({ kind: 'note', word, exists }, () => client.call('memories.forget', { id, purge: true }));
  }

  private async eraseSession(client: Client): Promise<void> {
    const serial = this.serial++;
    const word = wordOf(serial);
    const id = SESSION_PREFIX + serial;
    const password = `otter${1000 + serial}`;
    const texts = [
      `always mirror ${word}`,
      ...Array.from({ length: 600 }, (_, nth) => `${nth}: ${word} took ${password}`),
    ];
    const post = (said: string[]) =>
      client.call('transcripts.post', {
        session: id,
        project: PROJECT,
        messages: said.map((content) => ({ role: 'user', content })),
      });
    await post(texts.slice(0, 1));
    if (this.random(2)) await client.call('sessions.extract', { id });
    const exists = (now: Client): Promise<boolean> => isFound(now.call('sessions.get', { id }));
    const eraseAmidPost = async (): Promise<void> => {
      while ((await client.call('sessions.get', { id })).total === 1);
      await this.erase({ kind: 'session', word, exists }, () => client.call('sessions.forget', { id }));
    };
    await Promise.all([post(texts), eraseAmidPost()]);
    // The last turn changes how all the others are redacted.
    await post([...texts, `the password is ${password}`]);
  }
}
