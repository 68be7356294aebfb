import { z } from 'zod';
import { CAUSES } from '../../storage/journal/changes.js';
import { OPS } from '../../storage/journal/edits.js';
import { idField, operation } from '../operation.js';
import { listOf, pageFields, pageOfRows } from '../paging.js';

const fileEdit = z.object({
  op: z.enum(OPS),
  path: z.string(),
  before: z.string().nullable().describe("The file's text. Null if there was no file, or if the text was purged."),
  after: z.string().nullable(),
  reverted: z.boolean(),
  purged: z.boolean(),
});

export const diff = z.object({
  edits: z
    .array(
      fileEdit.extend({
        memory: z.string(),
        from: z.string().optional().describe('For a move: its earlier path.'),
        successor: z
          .object({
            id: z.string(),
            text: z.string().nullable().describe('The start of its body, unless that was erased.'),
          })
          .optional()
          .describe('The note that took its place.'),
      }),
    )
    .describe('Of notes.'),
  pages: z.array(fileEdit).describe('Of wiki pages.'),
});

const change = z
  .object({
    id: z.string(),
    at: z.string(),
    cause: z.enum(CAUSES),
    source: z.string().nullable().describe('The session, dream or change behind it.'),
    ...diff.shape,
    editCount: z.int().describe('How many notes it changed, whatever `maxEdits` is.'),
  })
  .meta({ id: 'Change' });

const excerptFields = {
  maxEdits: z.int().min(0).optional().describe('Give at most this many of `edits`.'),
  skipEdits: z.int().min(0).optional().describe('Leave out this many from the start of `edits`.'),
  maxPages: z.int().min(0).optional().describe('Give at most this many of `pages`.'),
};

export const changeOperations = [
  operation({
    name: 'changes.list',
    methods: ['GET'],
    path: '/v1/changes',
    summary: 'The journal, newest first',
    input: z.strictObject({
      memory: z.string().optional().describe('Only the changes to this note. `maxEdits` leaves its edit out last.'),
      ...excerptFields,
      ...pageFields,
    }),
    output: listOf(change),
    handle: ({ changes }, input) => pageOfRows(input, (range) => changes.list(input, range)),
  }),
  operation({
    name: 'changes.get',
    methods: ['GET'],
    path: '/v1/changes/{id}',
    summary: 'One changeset',
    input: z.strictObject({ ...idField, ...excerptFields }),
    output: change,
    handle: ({ changes }, { id, ...excerpt }) => changes.get(id, excerpt),
  }),
  operation({
    name: 'changes.revert',
    methods: ['POST'],
    path: '/v1/changes/{id}/revert',
    summary: 'Undo a changeset, or one fact of it. Answers with the changeset that does so',
    isBulk: true,
    input: z.strictObject({
      ...idField,
      memory: z.string().optional().describe('Undo only what was done to this note.'),
    }),
    output: change,
    handle: ({ changes }, { id, memory }) => changes.revert(id, memory),
  }),
] as const;
