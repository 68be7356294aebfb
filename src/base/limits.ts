import { DreamdError } from './errors.js';

const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  transcriptBytes: 256 * MIB,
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
