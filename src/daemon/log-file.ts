import { copyFileSync, truncateSync } from 'node:fs';
import type { Home } from '../config/home.js';
import { sizeOf } from '../util/files.js';

const MAX_LOG_BYTES = 5 * 1024 * 1024;

/** Copies and empties the file instead of renaming it, since it is the daemon's stderr, which cannot be opened anew. */
export function rotateLog({ log }: Home): void {
  try {
    if (sizeOf(log) < MAX_LOG_BYTES) return;
    try {
      copyFileSync(log, `${log}.1`);
    } finally {
      truncateSync(log);
    }
  } catch {
    // There is nowhere to say so, and the daemon's work matters more than its log.
  }
}
