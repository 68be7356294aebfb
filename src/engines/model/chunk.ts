import { byteLength } from '../../text/strings.js';
import type { Message } from '../../transcripts/message.js';
import type { Reading } from '../engine.js';
import { messageView } from './views.js';

export interface Chunk extends Pick<Reading, 'stoppedAt'> {
  /** Empty if none of the messages is worth showing. */
  text: string;
}

/** What each piece of a long message repeats of the one before, so that a sentence on the cut is seen whole. */
const OVERLAP_CHARS = 200;

const betweenCharacters = (text: string, at: number): number => (/[\uDC00-\uDFFF]/.test(text[at] ?? '') ? at - 1 : at);

/** Where a piece of at most `maxBytes` that starts at `start` ends: at the end of a line, if one is near. */
function endOfPiece(text: string, start: number, maxBytes: number): number {
  const end = start + new TextEncoder().encodeInto(text.slice(start, start + maxBytes), new Uint8Array(maxBytes)).read;
  const lineEnd = text.lastIndexOf('\n', end - 1) + 1;
  return lineEnd > end - (end - start) / 4 ? lineEnd : betweenCharacters(text, end);
}

/** As many whole messages as fit, or a piece of one that is too long alone. The next chunk starts where it stops. */
export function nextChunk(messages: Message[], offset: number, maxBytes: number): Chunk {
  const views: string[] = [];
  let room = maxBytes;
  for (const [at, message] of messages.entries()) {
    // It grounds nothing, and holds dreamd's own context.
    if (message.origin === 'harness') continue;
    const { pk, text } = message;
    const start = at === 0 ? betweenCharacters(text, Math.max(0, offset - OVERLAP_CHARS)) : 0;
    const view = text.length - start > room ? undefined : messageView(message, text.slice(start), start > 0);
    if (view && byteLength(view) <= room) {
      views.push(view);
      room -= byteLength(view);
    } else if (views.length > 0) return { text: views.join('\n'), stoppedAt: { pk, offset: 0 } };
    else {
      const end = endOfPiece(text, start, maxBytes);
      const next = messages[at + 1] && { pk: messages[at + 1]?.pk ?? 0, offset: 0 };
      const stoppedAt = end < text.length ? { pk, offset: end } : next;
      return { text: messageView(message, text.slice(start, end), true), stoppedAt };
    }
  }
  return { text: views.join('\n') };
}
