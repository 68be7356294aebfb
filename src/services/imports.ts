import { statSync } from 'node:fs';
import type { Intake } from '../agents/intake.js';
import type { Bytes } from '../ingest/decode.js';
import type { SessionFacts } from '../ingest/formats/format.js';
import { isOpencodeDatabase } from '../ingest/formats/opencode-database.js';
import type { IngestOptions, IngestResult } from '../ingest/ingest.js';
import type { ProjectHint } from '../projects/directory.js';
import type { Database } from '../storage/database.js';
import { extractionStateOf, type SessionState } from '../storage/jobs/jobs.js';
import { findSession } from '../storage/sessions/sessions.js';
import { sourceOf } from '../storage/sources.js';
import { DreamdError } from '../util/errors.js';
import { LIMITS, tooLargeForHeap } from '../util/limits.js';

/** `defaultCwd` stands in for `cwd` if neither the caller nor the file names a project. */
type ImportTarget = ProjectHint & { defaultCwd?: string | undefined };

type TranscriptOptions = Pick<IngestOptions, 'format' | 'isHistory'>;

export interface ImportDependencies {
  db: Database;
  intake: Pick<Intake, 'read' | 'readFromDatabase'>;
  ingest(body: Bytes, facts: SessionFacts, options: TranscriptOptions): Promise<IngestResult>;
  importMemoryFile(path: string, target: ImportTarget): number;
}

export interface ImportedTranscript {
  session: string | null;
  /** Null if the file has nothing new. */
  read: IngestResult | null;
}

function assertFile(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new DreamdError('not_found', `There is no file ${path}.`, 'Name it by its absolute path.');
}

/** Takes in the transcripts and memory files that a caller sends or names. */
export class ImportService {
  constructor(private readonly deps: ImportDependencies) {}

  async postTranscript(
    body: Bytes,
    facts: SessionFacts,
    options: TranscriptOptions,
  ): Promise<IngestResult & { extraction: SessionState }> {
    const { db, ingest } = this.deps;
    const result = await ingest(body, facts, options);
    const stored = findSession(db, result.session);
    return { ...result, extraction: stored ? extractionStateOf(db, stored).state : 'done' };
  }

  /** Reads the file from where the last reading stopped. */
  async importTranscript(path: string, facts: SessionFacts, options: TranscriptOptions): Promise<ImportedTranscript> {
    const { db, intake } = this.deps;
    const { format, ...databaseOptions } = options;
    assertFile(path);
    if (isOpencodeDatabase(path)) {
      const read = await intake.readFromDatabase(path, facts, databaseOptions);
      return { session: read.session, read: read.added > 0 ? read : null };
    }
    const known = sourceOf(db, path);
    // An unchanged file is read again if the caller may be sending it elsewhere, or if it was refused, so that the
    // caller sees the error.
    const again = Boolean(format || facts.session || facts.project || facts.extract !== undefined || known?.error);
    const read = (await intake.read(path, facts, { ...options, again })) ?? null;
    return { session: read?.session ?? known?.session ?? null, read };
  }

  /** Copies an agent's own memory file into notes. Returns how many were written or removed. */
  importMemoryFile(path: string, target: ImportTarget): number {
    assertFile(path);
    if (statSync(path).size > LIMITS.memoryFileBytes) throw tooLargeForHeap(path, LIMITS.memoryFileBytes);
    return this.deps.importMemoryFile(path, target);
  }
}
