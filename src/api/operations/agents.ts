import { z } from 'zod';
import { sessionFields } from '../../ingest/formats/dreamd.js';
import { FORMAT_NAMES } from '../../ingest/formats/index.js';
import { folderSchema } from '../../util/validate.js';
import { operation, scopeFields } from '../operation.js';
import { historyField, ingestResult } from './sessions.js';

const fileFields = {
  path: folderSchema.describe("A file on the daemon's machine."),
  defaultCwd: scopeFields.cwd.describe('Stands in for `cwd` if neither the caller nor the file names a project.'),
};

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
    handle: ({ imports }, { path, format, history, ...facts }) =>
      imports.importTranscript(path, facts, { format, isHistory: history }),
  }),
  operation({
    name: 'memories.import',
    methods: ['POST'],
    path: '/v1/memories/import',
    summary: "Copy a Markdown file of Claude Code's or Codex's own memory into notes",
    isBulk: true,
    input: z.strictObject({ ...fileFields, project: scopeFields.project, cwd: scopeFields.cwd }),
    output: z.object({ memories: z.int().describe('How many notes were written or removed.') }),
    handle: ({ imports }, { path, ...target }) => ({ memories: imports.importMemoryFile(path, target) }),
  }),
] as const;
