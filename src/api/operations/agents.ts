import { statSync } from 'node:fs';
import { z } from 'zod';
import { importMemoryFile } from '../../agents/memory-import.js';
import { FORMAT_NAMES } from '../../ingest/formats/index.js';
import { isOpencodeDatabase } from '../../ingest/formats/opencode-database.js';
import { sessionFields } from '../../ingest/formats/own.js';
import { sourceOf } from '../../ingest/tail.js';
import { DreamdError } from '../../util/errors.js';
import { LIMITS, tooLargeForHeap } from '../../util/limits.js';
import { folderSchema } from '../../util/validate.js';
import { operation, scopeFields } from '../operation.js';
import { historyField, ingestResult } from './sessions.js';

const fileFields = {
  path: folderSchema.describe("A file on the daemon's machine."),
  defaultCwd: scopeFields.cwd.describe('Stands in for `cwd` if neither the caller nor the file names a project.'),
};

function assertFile(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new DreamdError('not_found', `There is no file ${path}.`, 'Name it by its absolute path.');
}

export const agentOperations = [
  operation({
    name: 'agents.reload',
    methods: ['POST'],
    path: '/v1/agents/reload',
    summary: 'Watch the transcript folders of the agents that are connected now',
    input: z.strictObject({}),
    output: z.object({ watching: z.array(z.string()) }),
    handle: ({ transcriptWatcher }) => ({ watching: transcriptWatcher.sync() }),
  }),
  operation({
    name: 'transcripts.import',
    methods: ['POST'],
    path: '/v1/transcripts/import',
    summary:
      "Read a transcript file from where the last reading stopped. It may be of any size. Of opencode's database, it reads the `session`",
    input: z.strictObject({
      ...fileFields,
      ...sessionFields.shape,
      format: z.enum(FORMAT_NAMES).optional(),
      history: historyField.default(true),
    }),
    output: z.object({
      session: z.string().nullable(),
      read: ingestResult.nullable().describe('Null if the file has nothing new.'),
    }),
    async handle({ db, intake }, { path, format, history, ...given }) {
      assertFile(path);
      if (isOpencodeDatabase(path)) {
        const read = await intake.readFromDatabase(path, given, { isHistory: history });
        return { session: read.session, read: read.added > 0 ? read : null };
      }
      const known = sourceOf(db, path);
      // What the caller says may put the same bytes somewhere else, and a refusal is worth repeating.
      const again = Boolean(format || given.session || given.project || given.extract !== undefined || known?.error);
      const read = (await intake.read(path, given, { format, again, isHistory: history })) ?? null;
      return { session: read?.session ?? known?.session ?? null, read };
    },
  }),
  operation({
    name: 'memories.import',
    methods: ['POST'],
    path: '/v1/memories/import',
    summary: "Copy a Markdown file of Claude Code's or Codex's own memory into notes",
    input: z.strictObject({ ...fileFields, project: scopeFields.project, cwd: scopeFields.cwd }),
    output: z.object({ memories: z.int().describe('How many notes were written or removed.') }),
    handle(parts, { path, ...given }) {
      assertFile(path);
      if (statSync(path).size > LIMITS.memoryFileBytes) throw tooLargeForHeap(path, LIMITS.memoryFileBytes);
      return { memories: importMemoryFile(parts, path, given) };
    },
  }),
] as const;
