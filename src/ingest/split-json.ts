import { brokenJson, tooDeep } from '../util/json.js';
import { LIMITS, tooLargeForHeap } from '../util/limits.js';

// This only finds where a large JSON value can be cut. JSON.parse reads each piece, so a text comes out exactly as it
// would from the whole value. That matters because the ids of messages are hashes of their texts.

const SLICE_BYTES = 256 * 1024;
const OPENS_MESSAGES = /"messages"\s{0,100}:\s{0,100}$/;

/** A piece of the value: some of its messages, separated by commas. The last piece is the value without its messages. */
export type Piece = { messages: string } | { frame: string };

/** Text that is collected outside the heap, up to the limit. */
class OffHeapText {
  bytes = 0;
  private readonly parts: Buffer[] = [];

  constructor(private readonly what: string) {}

  add(text: string): void {
    const part = Buffer.from(text);
    this.bytes += part.length;
    if (this.bytes > LIMITS.recordBytes + SLICE_BYTES) throw tooLargeForHeap(this.what, LIMITS.recordBytes);
    this.parts.push(part);
  }

  take(): string {
    this.bytes = 0;
    return Buffer.concat(this.parts.splice(0)).toString();
  }
}

/** Cuts a list of messages, or an object with a list named `messages`, into pieces that fit into memory. */
export function* splitJson(chunks: Iterable<string>): Iterable<Piece> {
  const frame = new OffHeapText('One record, or what a transcript holds beside its messages,');
  const messages = new OffHeapText('One message');
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  let hasEnded = false;
  let wasCut = false;
  /** The depth of the messages while they are being read, and -1 once they have been. */
  let listDepth = 0;
  /** The end of the chunks before this one, in which the key of the list may start. */
  let recent = '';
  for (const chunk of chunks) {
    let done = 0;
    for (let at = 0; at < chunk.length; at++) {
      const char = chunk[at];
      if (isEscaped) isEscaped = false;
      else if (isInString) {
        isEscaped = char === '\\';
        isInString = char !== '"';
      } else if (char === '"') isInString = true;
      else if (char === '{' || char === '[') {
        if (hasEnded) throw brokenJson();
        if (++depth > LIMITS.jsonDepth) throw tooDeep();
        if (char !== '[' || listDepth !== 0 || depth > 2) continue;
        if (depth === 2 && !OPENS_MESSAGES.test(recent + chunk.slice(Math.max(0, at - 250), at))) continue;
        frame.add(chunk.slice(done, at + 1));
        listDepth = depth;
        done = at + 1;
      } else if (char === '}' || char === ']') {
        if (depth === listDepth && depth > 0) {
          messages.add(chunk.slice(done, at));
          const last = messages.take();
          if (wasCut && !last.trim()) throw brokenJson();
          yield { messages: last };
          listDepth = -1;
          done = at;
        }
        hasEnded = --depth <= 0;
      } else if (char === ',' && listDepth > 0 && depth === listDepth && messages.bytes + at - done > SLICE_BYTES) {
        messages.add(chunk.slice(done, at));
        yield { messages: messages.take() };
        wasCut = true;
        done = at + 1;
      }
    }
    (listDepth > 0 ? messages : frame).add(chunk.slice(done));
    recent = (recent + chunk.slice(-250)).slice(-250);
  }
  if (!hasEnded) throw brokenJson();
  yield { frame: frame.take() };
}
