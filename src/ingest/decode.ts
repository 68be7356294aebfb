import { DreamdError } from '../util/errors.js';
import { encodingOf } from '../util/files.js';
import { LIMITS } from '../util/limits.js';
import { type Bytes, decompressed, limited, peek, SNIFF_BYTES } from './compression.js';

export type { Bytes };

const WHAT = 'The transcript';
/** A body that is already in memory comes as one chunk, which would be decoded whole and hold up other writes. */
const MAX_CHUNK_BYTES = 256 * 1024;

function looksBinary(head: Buffer): boolean {
  const controls = head.subarray(0, SNIFF_BYTES).filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  return controls > Math.min(head.length, SNIFF_BYTES) / 50 && !/^\s*[[{]\s*["{]/.test(head.toString('latin1', 0, 64));
}

/** The text of a plain, gzip or zstd body, a chunk at a time. It is UTF-8, unless a byte order mark says UTF-16. */
export async function* decodeText(input: Bytes, isLocal = false): AsyncIterable<string> {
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
  for await (const chunk of bytes)
    for (let at = 0; at < chunk.length; at += MAX_CHUNK_BYTES)
      yield decoder.decode(chunk.subarray(at, at + MAX_CHUNK_BYTES), { stream: true });
  yield decoder.decode();
}
