import type { ServerResponse } from 'node:http';
import { LIMITS, tooLargeForHeap } from '../util/limits.js';

const ROOM_BYTES = 2 * LIMITS.recordBytes;
/** Many small values take more memory than their bytes suggest. */
const LEAST_SHARE_BYTES = 16 * 2 ** 20;

let bytesInUse = 0;
const waiting: (() => void)[] = [];

/**
 * A JSON body stays in the heap until it is answered. One over the usual limit waits, as bytes outside the heap, until
 * the others leave room for it.
 */
export async function waitForRoom(bytes: number, response: ServerResponse): Promise<void> {
  if (bytes <= LIMITS.bodyBytes) return;
  if (bytes > ROOM_BYTES) throw tooLargeForHeap('The body', ROOM_BYTES);
  const share = Math.max(bytes, LEAST_SHARE_BYTES);
  while (bytesInUse > 0 && bytesInUse + share > ROOM_BYTES) await new Promise<void>((wake) => waiting.push(wake));
  if (response.closed) return;
  bytesInUse += share;
  response.once('close', () => {
    bytesInUse -= share;
    for (const wake of waiting.splice(0)) wake();
  });
}
