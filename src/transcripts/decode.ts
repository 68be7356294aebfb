import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { DreamdError, messageOf } from '../base/errors.js';
import { encodingOf } from '../base/files.js';
import { LIMITS, tooLarge } from '../base/limits.js';

export type Bytes = AsyncIterable<Uint8Array>;

const SNIFF_BYTES = 512;
/** Four bytes of zstd can stand for 128 KiB, so small steps keep the output of one step small. */
const ZSTD_STEP = 1024;

async function peek(bytes: Bytes): Promise<[head: Buffer, all: Bytes]> {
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

async function* limited(bytes: Bytes, what: string): Bytes {
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > LIMITS.transcriptBytes) throw tooLarge(what, LIMITS.transcriptBytes);
    yield chunk;
  }
}

async function* gunzip(bytes: Bytes): Bytes {
  const output = createGunzip({ chunkSize: 64 * 1024 });
  Readable.from(bytes)
    .on('error', (error) => output.destroy(error))
    .pipe(output);
  yield* output;
}

async function* unzstd(bytes: Bytes): Bytes {
  const output: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => output.push(chunk.slice()));
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length; at += ZSTD_STEP) {
      decoder.push(chunk.subarray(at, at + ZSTD_STEP));
      yield* output.splice(0);
    }
  }
  decoder.push(new Uint8Array(0), true);
  yield* output;
}

/** The decoder allocates the window that a frame's header asks for, before it has seen any data. */
function zstdWindow(head: Buffer): number {
  const descriptor = head[4] ?? 0;
  if (!(descriptor & 0x20)) return 2 ** (10 + ((head[5] ?? 0) >> 3));
  const at = 5 + ([0, 1, 2, 4][descriptor & 3] ?? 0);
  return head.subarray(at, at + 2 ** (descriptor >> 6)).reduceRight((size, byte) => size * 256 + byte, 0);
}

async function* decompressed(input: Bytes, isLocal: boolean): Bytes {
  const [head, bytes] = await peek(isLocal ? input : limited(input, 'The transcript'));
  const magic = head.subarray(0, 4).toString('hex');
  const codec = magic.startsWith('1f8b') ? 'gzip' : magic === '28b52ffd' ? 'zstd' : undefined;
  if (!codec) return yield* bytes;
  const what = 'The transcript, once decompressed,';
  if (codec === 'zstd' && zstdWindow(head) > LIMITS.transcriptBytes) throw tooLarge(what, LIMITS.transcriptBytes);
  try {
    yield* limited(codec === 'gzip' ? gunzip(bytes) : unzstd(bytes), what);
  } catch (error) {
    if (error instanceof DreamdError) throw error;
    throw new DreamdError(
      'bad_compression',
      `The ${codec} data is damaged or cut off (${messageOf(error)}).`,
      'Compress the file again, or post it plain. With curl, use --data-binary.',
    );
  }
}

function looksBinary(head: Buffer): boolean {
  const controls = head.subarray(0, SNIFF_BYTES).filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  return controls > Math.min(head.length, SNIFF_BYTES) / 50 && !/^\s*[[{]\s*["{]/.test(head.toString('latin1', 0, 64));
}

/** The lines of a plain, gzip or zstd body in UTF-8 or UTF-16, a batch at a time. */
export async function* readLines(input: Bytes, isLocal = false): AsyncIterable<string[]> {
  const [head, bytes] = await peek(decompressed(input, isLocal));
  const encoding = encodingOf(head);
  if (encoding === 'utf-8' && looksBinary(head)) {
    throw new DreamdError(
      'binary_body',
      'The body is binary data, not a transcript.',
      'Post text, plain or as gzip or zstd.',
    );
  }
  const decoder = new TextDecoder(encoding);
  let unfinished = '';
  let lineEnd: string | undefined;
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    // The first line end says whether the file has the lone CRs of old Macs.
    lineEnd ??= /\n|\r(?=[^\n])/.exec(text)?.[0];
    const lines = text.split(lineEnd ?? '\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield lines;
  }
  yield [unfinished + decoder.decode()];
}
