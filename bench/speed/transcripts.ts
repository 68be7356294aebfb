import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PACKAGE_ROOT } from '../../src/util/version.js';
import { Writer } from './generate.js';

const SAMPLES = fileURLToPath(new URL('../shared/transcripts/samples/claude-code', PACKAGE_ROOT));

export const hasRealFiles = existsSync(SAMPLES);

function generated(seed: number): string {
  const writer = new Writer(seed);
  return Array.from({ length: 80 }, (_, nth) => writer.turn(`generated-${seed}`, nth)).join('');
}

/** Claude Code transcripts: the real ones if they are there. */
export const CLAUDE_FILES: string[] = hasRealFiles
  ? readdirSync(SAMPLES).map((name) => `${readFileSync(join(SAMPLES, name), 'utf8').trimEnd()}\n`)
  : [1, 2, 3, 4, 5, 6].map(generated);

/** The same file as part of another session, with new ids, so that none of its messages is known already. */
export const asNew = (file: string, session: string, copy: number): string =>
  file.replace(/"sessionId": ?"[^"]*"/g, `"sessionId":"${session}"`).replace(/"uuid": ?"/g, `$&${copy}-`);

/** Writes one session of at least this size, from those files over and over. */
export function writeSession(path: string, session: string, bytes: number): void {
  let size = 0;
  for (let copy = 0; size < bytes; copy++) {
    const part = asNew(CLAUDE_FILES[copy % CLAUDE_FILES.length] ?? '', session, copy);
    appendFileSync(path, part);
    size += Buffer.byteLength(part);
  }
}
