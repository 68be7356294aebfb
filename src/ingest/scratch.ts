import { createCipheriv, randomBytes } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { bytesAt, makeFolder } from '../util/files.js';
import { newId } from '../util/ids.js';

const CHARS_IN_MEMORY = 1.5 * 2 ** 20;

/**
 * A list that may be larger than memory: past a megabyte or two, its items wait in a temporary file. They are not redacted, and
 * may be erased meanwhile, so the file is encrypted under a key that is never stored.
 */
export class Scratch<Item> implements Iterable<Item> {
  private readonly inMemory: Item[] = [];
  private chars = 0;
  private file: { path: string; key: Buffer } | undefined;
  /** Where each item of the file ends. */
  private readonly ends: number[] = [];

  constructor(private readonly folder: string) {}

  get length(): number {
    return this.inMemory.length + this.ends.length;
  }

  get isLong(): boolean {
    return this.file !== undefined;
  }

  /** `chars` is how much text the item holds. */
  push(item: Item, chars: number): void {
    this.chars += chars;
    if (this.chars <= CHARS_IN_MEMORY) {
      this.inMemory.push(item);
      return;
    }
    if (!this.file) makeFolder(this.folder);
    this.file ??= { path: join(this.folder, newId('post-')), key: randomBytes(32) };
    const bytes = applyCipher(serialize(item), this.file.key, this.ends.length);
    appendFileSync(this.file.path, bytes, { mode: 0o600 });
    this.ends.push((this.ends.at(-1) ?? 0) + bytes.length);
  }

  at(index: number): Item {
    const nth = index - this.inMemory.length;
    if (!this.file || nth < 0) return this.inMemory[index] as Item;
    const encrypted = bytesAt(this.file.path, this.ends[nth - 1] ?? 0, this.ends[nth] ?? 0);
    return deserialize(applyCipher(encrypted, this.file.key, nth));
  }

  *[Symbol.iterator](): Iterator<Item> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }

  discard(): void {
    if (this.file) rmSync(this.file.path, { force: true });
  }
}

/** Encrypts or decrypts the nth item, which in counter mode is the same step. */
function applyCipher(bytes: Buffer, key: Buffer, nth: number): Buffer {
  const counter = Buffer.alloc(16);
  counter.writeUInt32BE(nth);
  return createCipheriv('aes-256-ctr', key, counter).update(bytes);
}
