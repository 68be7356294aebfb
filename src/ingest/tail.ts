import { createReadStream, statSync } from 'node:fs';
import { type Source, saveSource, sourceOf } from '../storage/sources.js';
import { DreamdError } from '../util/errors.js';
import { bytesAt } from '../util/files.js';
import { digest } from '../util/ids.js';
import type { Bytes } from './decode.js';
import type { SessionFacts } from './formats/format.js';
import { type IngestDependencies, type IngestOptions, type IngestResult, ingest } from './ingest.js';
import { factsFromPath } from './paths.js';

/**
 * Formats whose reading can resume in the middle of a file: from the line after the last newline, or from the last line that
 * holds `marker`. `header` says that the file's first line has to be read again with it.
 */
const RESUMABLE: Record<string, { marker?: string; header: boolean }> = {
  'claude-code': { header: false },
  codex: { marker: '"type":"task_started"', header: true },
  gemini: { header: true },
};

const ANCHOR_BYTES = 256;
const FIRST_READ_BYTES = 32 * 1024;
const WINDOW_BYTES = 1024 * 1024;

const FILE_FAULTS = new Set([
  'empty_body',
  'binary_body',
  'unknown_format',
  'no_messages',
  'invalid_json',
  'bad_compression',
  'too_deep',
  'too_large',
]);

/** Whether the error is caused by the file's content, so that reading it again is useless until it changes. */
export const isFileFault = (error: unknown): error is DreamdError =>
  error instanceof DreamdError && FILE_FAULTS.has(error.code);

export const stampOf = ({ size, mtimeMs }: { size: number; mtimeMs: number }): string => `${size} ${mtimeMs}`;

const anchorAt = (path: string, offset: number): string =>
  digest(
    Buffer.concat([
      bytesAt(path, 0, Math.min(offset, ANCHOR_BYTES)),
      bytesAt(path, Math.max(0, offset - ANCHOR_BYTES), offset),
    ]).toString('latin1'),
    16,
  );

/** The position of the last `needle` between `from` and `to`, or -1. */
function lastIndexIn(path: string, needle: string, from: number, to: number): number {
  for (let end = to; end > from; end -= WINDOW_BYTES) {
    const start = Math.max(from, end - WINDOW_BYTES - needle.length);
    const at = bytesAt(path, start, end).lastIndexOf(needle);
    if (at !== -1) return start + at;
  }
  return -1;
}

/** The first line, if the file is plain JSON Lines. */
function headerOf(path: string, size: number): Buffer | undefined {
  const start = bytesAt(path, 0, Math.min(size, FIRST_READ_BYTES));
  const head = start.includes('\n') ? start : bytesAt(path, 0, Math.min(size, WINDOW_BYTES));
  const line = head.subarray(0, head.indexOf('\n') + 1);
  return /^\uFEFF?\{.*\}\s*$/s.test(line.toString()) ? line : undefined;
}

function resumePoint(path: string, format: string, from: number, size: number): number {
  const resumable = RESUMABLE[format];
  if (!resumable || (from === 0 && !headerOf(path, size))) return 0;
  const end = resumable.marker ? lastIndexIn(path, resumable.marker, from, size) : size;
  return Math.max(from, lastIndexIn(path, '\n', from, end) + 1);
}

/** The format in which to resume, if the file has only been appended to since it was last read. */
function resumableFormat({ path, format, offset, anchor }: Source, size: number): string | undefined {
  if (!format || offset === 0 || offset > size) return undefined;
  return anchorAt(path, offset) === anchor ? format : undefined;
}

async function* bytesFrom(path: string, header: Buffer | undefined, start: number, size: number): Bytes {
  if (header) yield header;
  if (size > start) yield* createReadStream(path, { start, end: size - 1 });
}

/**
 * Stores what is new in a transcript file, and returns undefined if that is nothing. The offset is saved after the
 * messages are, and storing a message twice adds nothing, so a crash at any point is harmless. A file that was
 * rewritten, cut short or compressed is simply read from its start. `again` forces that.
 */
export async function tailFile(
  dependencies: IngestDependencies,
  path: string,
  given: SessionFacts,
  options: IngestOptions & { again?: boolean } = {},
): Promise<IngestResult | undefined> {
  const stats = statSync(path);
  const stamp = stampOf(stats);
  const known = options.again ? undefined : sourceOf(dependencies.db, path);
  if (known?.stamp === stamp || !stats.isFile()) return undefined;
  const resumes = known && resumableFormat(known, stats.size);
  const from = known && resumes ? known.offset : 0;
  const header = resumes && RESUMABLE[resumes]?.header ? headerOf(path, stats.size) : undefined;

  const save = (format: string | null, session: string | null, error: string | null): void => {
    const offset = format ? resumePoint(path, format, from, stats.size) : 0;
    saveSource(dependencies.db, { path, stamp, format, session, offset, anchor: anchorAt(path, offset), error });
  };
  try {
    const facts = {
      ...given,
      ...factsFromPath(path),
      ...(given.cwd && { cwd: given.cwd }),
      ...(given.session && { session: given.session }),
    };
    const result = await ingest(dependencies, bytesFrom(path, header, from, stats.size), facts, {
      ...options,
      isLocal: true,
      resumes,
    });
    save(result.format, result.session, null);
    return result;
  } catch (error) {
    if (!isFileFault(error)) throw error;
    if (resumes && error.code === 'no_messages') {
      save(resumes, known?.session ?? null, null);
      return undefined;
    }
    save(null, null, error.message);
    throw error;
  }
}
