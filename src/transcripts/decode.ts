import { DreamdError } from '../base/errors.js';
import { encodingOf } from '../base/files.js';
import { LIMITS } from '../base/limits.js';
import { type Bytes, decompressed, limited, peek, SNIFF_BYTES } from './compression.js';

export type { Bytes };

const WHAT = 'The transcript';
const [LF, CR] = [10, 13];

function looksBinary(head: Buffer): boolean {
  const controls = head.subarray(0, SNIFF_BYTES).filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  return controls > Math.min(head.length, SNIFF_BYTES) / 50 && !/^\s*[[{]\s*["{]/.test(head.toString('latin1', 0, 64));
}

/** The lines of a plain, gzip or zstd body in UTF-8 or UTF-16, a batch at a time. */
export async function* readLines(input: Bytes, isLocal = false): AsyncIterable<string[]> {
  const sent = isLocal ? input : limited(input, WHAT, LIMITS.transcriptBytes);
  const [head, bytes] = await peek(decompressed(sent, WHAT, LIMITS.transcriptBytes));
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
  // A line waits as bytes, outside the heap, so that one that never ends meets the size limit first.
  const waiting: Uint8Array[] = [];
  const decodeWaiting = (): string =>
    waiting
      .splice(0)
      .map((chunk) => decoder.decode(chunk, { stream: true }))
      .join('');
  for await (const chunk of bytes) {
    waiting.push(chunk);
    if (!chunk.includes(LF) && !chunk.includes(CR)) continue;
    const text = decodeWaiting();
    // The first line end says whether the file has the lone CRs of old Macs.
    lineEnd ??= /\n|\r(?=[^\n])/.exec(text)?.[0];
    const lines = text.split(lineEnd ?? '\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield lines;
  }
  yield (unfinished + decodeWaiting() + decoder.decode()).split(lineEnd ?? '\n');
}
