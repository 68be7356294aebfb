import { Decompress } from 'fzstd';
import { DreamdError } from '../util/errors.js';
import { LIMITS, tooLarge } from '../util/limits.js';
import { yieldToEventLoop } from '../util/time.js';

// The decoder allocates the window that a frame's header asks for, and shifts all of it after every block. A few
// bytes can so cost gigabytes or hours, which is why the headers (RFC 8878, section 3.1) are walked first.

const FRAME = 0xfd2fb528;
const SKIPPABLE_FRAME = 0x184d2a50;
const RUN_BLOCK = 1;
const COMPRESSED_BLOCK = 2;
/** Twice what the largest transcript needs with the 8 MiB window of "zstd -19". */
const MAX_SHIFTED_BYTES = 32 * 2 ** 30;
/** Making a frame's tables, or calling the decoder for an empty block, is not free either. */
const MIN_BLOCK_COST = 64 * 1024;

interface Block {
  end: number;
  window: number;
  /** A lower bound of its decompressed size. */
  atLeast: number;
}

function frameHeader(packed: Buffer, start: number): { end: number; window: number; hasChecksum: boolean } {
  const flags = packed.readUInt8(start + 4);
  const isOneSegment = Boolean(flags & 0x20);
  const sizeAt = start + (isOneSegment ? 5 : 6) + ([0, 1, 2, 4][flags & 3] ?? 0);
  const end = sizeAt + (flags >> 6 || isOneSegment ? 2 ** (flags >> 6) : 0);
  const descriptor = packed.readUInt8(start + 5);
  const window = isOneSegment
    ? packed.subarray(sizeAt, end).reduceRight((size, byte) => size * 256 + byte, 0)
    : 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
  return { end, window, hasChecksum: Boolean(flags & 4) };
}

function* blocksOf(packed: Buffer): Iterable<Block> {
  let at = 0;
  const need = (bytes: number): void => {
    if (at + bytes > packed.length) throw new Error('unexpected end');
  };
  while (at < packed.length) {
    need(8);
    const magic = packed.readUInt32LE(at);
    if (magic >>> 4 === SKIPPABLE_FRAME >>> 4) {
      at += 8 + packed.readUInt32LE(at + 4);
      yield { end: at, window: 0, atLeast: 0 };
      continue;
    }
    if (magic !== FRAME) throw new Error('bytes that are no frame');
    const { end, window, hasChecksum } = frameHeader(packed, at);
    if (window > LIMITS.transcriptBytes) throw tooLarge('The zstd window', LIMITS.transcriptBytes);
    at = end;
    for (let isLast = false; !isLast; ) {
      need(3);
      const header = packed.readUIntLE(at, 3);
      const type = (header >> 1) & 3;
      const size = header >> 3;
      isLast = Boolean(header & 1);
      at += 3 + (type === RUN_BLOCK ? 1 : size) + (isLast && hasChecksum ? 4 : 0);
      yield { end: at, window, atLeast: type === COMPRESSED_BLOCK ? 0 : size };
    }
  }
  need(0);
}

function assertAffordable(packed: Buffer): void {
  let size = 0;
  let shifted = 0;
  for (const { window, atLeast } of blocksOf(packed)) {
    size += atLeast;
    shifted += Math.max(window, MIN_BLOCK_COST);
    if (size > LIMITS.transcriptBytes) throw tooLarge('The zstd data, once decompressed,', LIMITS.transcriptBytes);
    if (shifted > MAX_SHIFTED_BYTES) {
      throw new DreamdError(
        'too_large',
        'The zstd data has too many blocks for the size of its window: it is over the limit of 256 MiB, or too slow to unpack.',
        'Compress it without --long or --ultra, or post it plain or as gzip.',
      );
    }
  }
}

export async function* unzstd(packed: Buffer): AsyncIterable<Uint8Array> {
  assertAffordable(packed);
  const output: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => output.push(chunk.slice()));
  let start = 0;
  for (const { end } of blocksOf(packed)) {
    // A copy, since the decoder assumes that `slice` copies, which a Buffer's does not.
    decoder.push(new Uint8Array(packed.subarray(start, end)), end === packed.length);
    start = end;
    yield* output.splice(0);
    await yieldToEventLoop();
  }
}
