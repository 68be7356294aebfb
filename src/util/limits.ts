import { getHeapStatistics } from 'node:v8';
import { DreamdError } from './errors.js';

const KIB = 1024;
const MIB = 1024 * KIB;

/** The part of the heap's limit that is for new objects only. */
const YOUNG_BYTES = 48 * MIB;
/** The heap, rounded down to a power of two. Node chooses it by the machine's memory, or by --max-old-space-size. */
const HEAP_BYTES = 2 ** Math.floor(Math.log2(Math.max(32 * MIB, getHeapStatistics().heap_size_limit - YOUNG_BYTES)));

export const LIMITS = {
  transcriptBytes: 256 * MIB,
  /** What has to be in memory whole: one line or message of a transcript, or a transcript that is not JSON. */
  recordBytes: Math.min(256 * MIB, HEAP_BYTES / 16),
  /** In one piece of JSON. An empty object is three bytes of text, and twenty times that in memory. */
  jsonValues: HEAP_BYTES / 1024,
  /** A file of an agent's own memory, every section of which becomes a note. */
  memoryFileBytes: HEAP_BYTES / 256,
  fitBytes: 32 * MIB,
  bodyBytes: MIB,
  noteBytes: 64 * KIB,
  jsonDepth: 200,
  batchCalls: 100,
  dreamSessions: 100,
  instructionChars: 4096,
  indexLines: 200,
  indexBytes: 25_000,
} as const;

export function tooLarge(what: string, limit: number): DreamdError {
  const size = limit >= MIB ? `${limit / MIB} MiB` : `${limit / KIB} KiB`;
  return new DreamdError('too_large', `${what} is over the limit of ${size}.`, 'Send it in smaller parts.');
}

export const MORE_HEAP =
  'Send it in smaller parts. This limit grows with the heap: see --max-old-space-size in NODE_OPTIONS.';

export const tooLargeForHeap = (what: string, limit: number): DreamdError =>
  new DreamdError('too_large', tooLarge(what, limit).message, MORE_HEAP);

/** For a reader that keeps something of each message. */
export const tooManyMessages = (): DreamdError =>
  new DreamdError(
    'too_large',
    `The transcript is over the limit of ${LIMITS.jsonValues.toLocaleString('en-US')} messages.`,
    MORE_HEAP,
  );
