import type { OutputOf } from '../../src/api/operations/index.js';
import type { Client } from '../../src/client/client.js';
import { groupBy } from '../../src/util/collections.js';
import { systemCode } from '../../src/util/errors.js';
import { digest } from '../../src/util/ids.js';
import { type Eraser, SESSION_PREFIX } from './eraser.js';
import type { Ledger } from './ledger.js';

export type Random = (below: number) => number;

type Memory = OutputOf<'memories.get'>;

const NOTES_PER_WRITER = 12;
const WRITERS = 3;
const SESSIONS = 12;
const PROJECTS = ['north', 'south'];
/** The codes of a request that a kill cut off: before its answer began, or in the middle of it. */
const LOST_CONNECTION = ['unavailable', 'ECONNRESET', 'ERR_STREAM_PREMATURE_CLOSE'];

/** Seven clients at once: notes, transcripts with extraction, erasures and dreams. No two of them write one key. */
export class Load {
  private ids = new Map<string, string>();
  private serial = 0;
  /** A slot's session is replaced by a new one once it has been erased. */
  private readonly generations = new Map<number, number>();

  constructor(
    private readonly ledger: Ledger,
    private readonly random: Random,
    private readonly eraser: Eraser,
  ) {}

  /** Runs until the daemon is gone. Returns the errors of another kind. */
  async run(client: Client, wasKilled: () => boolean): Promise<string[]> {
    const steps = [
      ...Array.from({ length: WRITERS }, (_, writer) => () => this.editNote(client, writer)),
      ...[0, 1].map((poster) => () => this.postOrErase(client, poster)),
      () => this.dream(client),
      () => this.eraser.step(client),
    ];
    const errors = await Promise.all(
      steps.map(async (step) => {
        try {
          for (;;) await step();
        } catch (error) {
          return wasKilled() && LOST_CONNECTION.includes(systemCode(error) ?? '') ? [] : `a request failed: ${error}`;
        }
      }),
    );
    return errors.flat();
  }

  /** The values of the ledger's keys, as the daemon gives them. */
  async read(client: Client): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    const memories: Memory[] = await all((cursor) => client.call('memories.list', { limit: 100, cursor }));
    const own = groupBy(
      memories.filter(({ name }) => name.startsWith('note ')),
      ({ name }) => name,
    );
    this.ids = new Map([...own].map(([key, [note]]) => [key, note?.id ?? '']));
    for (const [key, notes] of own)
      found.set(key, notes.map(({ project, body }) => `${project}: ${body}`).join(' and '));
    for (const { id } of await all((cursor) => client.call('sessions.list', { limit: 100, cursor }))) {
      if (id.startsWith(SESSION_PREFIX)) continue;
      const messages = await all((cursor) => client.call('sessions.messages', { id, limit: 100, cursor }));
      found.set(`session ${id}`, messages.map(({ text }) => text).join('\n'));
    }
    return found;
  }

  private word(): string {
    return digest(String(this.serial++), 10).replace(/\d/g, (digit) => 'ghjkmnpqrs'.charAt(Number(digit)));
  }

  /** Creates, rewrites, moves, forgets or purges a note. It is pinned, so that dreams leave it to its writer. */
  private async editNote(client: Client, writer: number): Promise<void> {
    const { ledger, random, ids } = this;
    const name = `note ${writer}.${random(NOTES_PER_WRITER)}`;
    const id = ids.get(name);
    const fields = { body: `Release ${this.word()} with ${this.word()}`, project: PROJECTS[random(PROJECTS.length)] };
    const value = `${fields.project}: ${fields.body}`;
    if (id === undefined) {
      ids.set(
        name,
        (await ledger.write(name, value, () => client.call('memories.create', { ...fields, name, pinned: true }))).id,
      );
    } else if (random(4) > 0) await ledger.write(name, value, () => client.call('memories.update', { id, ...fields }));
    else {
      await ledger.write(name, null, () => client.call('memories.forget', { id, purge: random(10) === 0 }));
      ids.delete(name);
    }
  }

  /** Adds turns to a session, one of them a rule for extraction, or erases a session that has grown. */
  private async postOrErase(client: Client, poster: number): Promise<void> {
    const { ledger, random, generations } = this;
    const slot = 2 * random(SESSIONS / 2) + poster;
    const session = `${slot}.${generations.get(slot) ?? 0}`;
    const key = `session ${session}`;
    const stored = ledger.valueOf(key);
    if (stored !== null && stored.split('\n').length > 60) {
      await ledger.write(key, null, () => client.call('sessions.forget', { id: session }));
      generations.set(slot, (generations.get(slot) ?? 0) + 1);
      return;
    }
    const texts = [
      `always test ${this.word()} first`,
      ...Array.from({ length: random(8) }, () => `what of ${this.word()}?`),
    ];
    const messages = texts.map((content) => ({ id: this.word(), role: 'user', content }));
    await ledger.write(key, [stored ?? [], texts].flat().join('\n'), () =>
      client.call('transcripts.post', { session, project: PROJECTS[slot % PROJECTS.length], messages }),
    );
  }

  /** Gives a dream two notes to merge, so that its changeset has several files. */
  private async dream(client: Client): Promise<void> {
    for (const body of ['Never force push', 'never force push!'])
      await client.call('memories.create', { project: 'north', body });
    await client.call('dreams.create', { wait: true });
  }
}

async function all<Item>(page: (cursor?: string) => Promise<{ items: Item[]; next: string | null }>): Promise<Item[]> {
  const items: Item[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const answer = await page(cursor);
    items.push(...answer.items);
    cursor = answer.next;
  }
  return items;
}
