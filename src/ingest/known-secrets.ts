import { createHmac, randomBytes } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Database } from '../storage/database.js';
import { addKnownSecrets, allKnownSecrets, deleteKnownSecrets, type KnownSecretRow } from '../storage/known-secrets.js';
import { blank, redact, standsApart } from '../text/redact.js';
import type { Span } from '../text/strings.js';
import { append } from '../util/collections.js';
import { flushFolder, readText, writeAtomically } from '../util/files.js';

const KEY_FILE = 'secrets.key';
const MAX_KNOWN = 10_000;
/** No secret that is kept is shorter. */
const OPENING_CHARS = 6;
const OPENING_BITS = 18;

/** The hashes of some secrets under one key, and the search for them in a text. */
class HashedSecrets {
  private readonly hashes = new Set<string>();
  private readonly lengthsByOpening = new Map<number, number[]>();
  /** The keys of that map, for a look-up that is quick enough for each position of a text. */
  private readonly isOpening = new Uint8Array(2 ** OPENING_BITS);
  private readonly factor: number;

  constructor(
    private readonly key: string,
    rows: KnownSecretRow[],
  ) {
    this.factor = Number.parseInt(this.hashOf('').slice(0, 8), 16) | 1;
    for (const row of rows) this.add(row);
  }

  has({ hash }: KnownSecretRow): boolean {
    return this.hashes.has(hash);
  }

  add({ hash, opening, length }: KnownSecretRow): void {
    this.hashes.add(hash);
    this.isOpening[opening] = 1;
    if (!this.lengthsByOpening.get(opening)?.includes(length)) append(this.lengthsByOpening, opening, length);
  }

  rowOf(secret: string): KnownSecretRow {
    let sum = 0;
    for (let at = 0; at < OPENING_CHARS; at++) sum = Math.imul(sum + secret.charCodeAt(at), this.factor);
    return { hash: this.hashOf(secret), opening: sum >>> (32 - OPENING_BITS), length: secret.length };
  }

  /** Rabin and Karp's search: the hash of each six characters follows from that of the six before. */
  *spansIn(text: string): Iterable<Span> {
    const { factor, isOpening } = this;
    let weightOfOldest = 1;
    for (let power = 0; power < OPENING_CHARS; power++) weightOfOldest = Math.imul(weightOfOldest, factor);
    let sum = 0;
    for (let at = 0; at < text.length; at++) {
      const start = at + 1 - OPENING_CHARS;
      const dropped = start > 0 ? Math.imul(text.charCodeAt(start - 1), weightOfOldest) : 0;
      sum = Math.imul(sum - dropped + text.charCodeAt(at), factor);
      const opening = sum >>> (32 - OPENING_BITS);
      if (start < 0 || isOpening[opening] === 0) continue;
      for (const length of this.lengthsByOpening.get(opening) ?? []) {
        const span = { start, end: start + length };
        if (standsApart(text, span) && this.hashes.has(this.hashOf(text.slice(start, span.end)))) yield span;
      }
    }
  }

  private hashOf(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('hex').slice(0, 16);
  }
}

/**
 * The secrets that any text of this home has named. A later turn, another session or a note may hold one with no name
 * beside it. Only keyed hashes are stored, and the key stays out of backups, so a backup allows no guessing.
 */
export class KnownSecrets {
  private readonly keyPath: string;
  /** Undefined until the first secret is added. */
  private known: HashedSecrets | undefined;

  constructor(
    private readonly db: Database,
    homeFolder: string,
  ) {
    this.keyPath = join(homeFolder, KEY_FILE);
    const key = readText(this.keyPath);
    if (key) this.known = new HashedSecrets(key, allKnownSecrets(db));
  }

  /** Takes what `redact` put into `seen`, and returns the secrets that are new. */
  add(secrets: ReadonlySet<string>): string[] {
    if (secrets.size === 0) return [];
    const known = this.known ?? this.createKey();
    const fresh = [...secrets]
      .map((secret) => ({ secret, row: known.rowOf(secret) }))
      .filter(({ row }) => !known.has(row));
    if (fresh.length === 0) return [];
    addKnownSecrets(
      this.db,
      fresh.map(({ row }) => row),
      MAX_KNOWN,
    );
    for (const { row } of fresh) known.add(row);
    return fresh.map(({ secret }) => secret);
  }

  blank(text: string): string {
    return this.known ? blank(text, this.known.spansIn(text)) : text;
  }

  /** Redacts a text that is not part of a transcript, and records the secrets that it names. */
  redact(text: string): string {
    const named = new Set<string>();
    const redacted = redact(text, named);
    this.add(named);
    return this.blank(redacted);
  }

  /** Creates the key. Hashes that were made under a lost key would match nothing, so they are deleted. */
  private createKey(): HashedSecrets {
    const key = randomBytes(32).toString('hex');
    deleteKnownSecrets(this.db);
    writeAtomically(this.keyPath, key);
    flushFolder(dirname(this.keyPath));
    this.known = new HashedSecrets(key, []);
    return this.known;
  }
}
