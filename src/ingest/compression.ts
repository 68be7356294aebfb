import { createGunzip } from 'node:zlib';
import { DreamdError, messageOf } from '../util/errors.js';
import { tooLarge } from '../util/limits.js';

export type Bytes = AsyncIterable<Uint8Array>;

export const SNIFF_BYTES = 512;
const GUNZIP_CHUNK_BYTES = 1024 * 1024;

/** The first bytes of a stream, and the whole stream including them. */
export async function peek(bytes: Bytes): Promise<[head: Buffer, all: Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < SNIFF_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head, all()];
}

export async function* limited(bytes: Bytes, what: string, limit: number): Bytes {
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > limit) throw tooLarge(what, limit);
    yield chunk;
  }
}

/** Reads a stream into one buffer that grows in place. Joining chunks would need twice the memory. */
async function readAll(bytes: Bytes, what: string, limit: number): Promise<Buffer> {
  const memory = new ArrayBuffer(0, { maxByteLength: limit });
  for await (const chunk of limited(bytes, what, limit)) {
    const end = memory.byteLength;
    memory.resize(end + chunk.length);
    new Uint8Array(memory).set(chunk, end);
  }
  return Buffer.from(memory, 0, memory.byteLength);
}

const gunzip = (packed: Buffer): Bytes => createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES }).end(packed);

function codecOf(head: Buffer): 'gzip' | 'zstd' | undefined {
  const magic = head.toString('hex', 0, 4);
  if (magic.startsWith('1f8b')) return 'gzip';
  return magic === '28b52ffd' ? 'zstd' : undefined;
}

/**
 * The bytes as they are, or what they hold if they are gzip or zstd. Those are unpacked twice, the first time only to
 * count: what is over the limit or damaged is refused in little memory, before any of it is parsed.
 */
export async function* decompressed(input: Bytes, what: string, limit: number): Bytes {
  const [head, bytes] = await peek(input);
  const codec = codecOf(head);
  if (!codec) return yield* bytes;
  const packed = await readAll(bytes, what, limit);
  const unpack = codec === 'gzip' ? gunzip : (await import('./zstd.js')).unzstd;
  try {
    for await (const _ of limited(unpack(packed), `${what}, once decompressed,`, limit));
  } catch (error) {
    if (error instanceof DreamdError) throw error;
    throw new DreamdError(
      'bad_compression',
      `The ${codec} data is damaged or cut off (${messageOf(error)}).`,
      'Compress the file again, or post it plain. With curl, use --data-binary.',
    );
  }
  yield* unpack(packed);
}
