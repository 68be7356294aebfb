import { z } from 'zod';
import { groupBy } from '../../base/collections.js';
import { type Edit, OPS } from '../../memory/draft.js';
import { CAUSES, type Change, editsOf, getChange } from '../../memory/journal.js';
import { placeOf } from '../../memory/layout.js';
import { revert } from '../../memory/revert.js';
import { idField, operation, type Parts } from '../operation.js';
import { listOf, mapPage, NO_LAST_PK, pageFields, pageOfRows } from '../paging.js';

const fileEdit = z.object({
  op: z.enum(OPS),
  path: z.string(),
  before: z.string().nullable().describe("The file's text. Null if there was no file, or if the text was purged."),
  after: z.string().nullable(),
  reverted: z.boolean(),
  purged: z.boolean(),
});

export const diff = z.object({
  edits: z.array(fileEdit.extend({ memory: z.string() })).describe('Of notes.'),
  pages: z.array(fileEdit).describe('Of wiki pages.'),
});

export function diffOf(all: (Edit & { reverted?: number; purged?: number })[]): z.input<typeof diff> {
  const shown = all.map((edit) => ({
    ...edit,
    path: `memory/${edit.path}`,
    reverted: Boolean(edit.reverted),
    purged: Boolean(edit.purged),
  }));
  // A move is two files in the journal, and one edit to a reader.
  const edits = [...groupBy(shown, (edit) => edit.memory)].flatMap(([memory, steps]) => {
    const main = steps.find((step) => step.after !== null) ?? steps[0];
    return memory === null || !main
      ? []
      : { ...main, memory, before: steps.find((step) => step.before !== null)?.before ?? null };
  });
  return { edits, pages: shown.filter((_, at) => placeOf(all[at]?.path ?? '')?.kind === 'page') };
}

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

function viewOf({ db }: Parts, row: Change, maxEdits?: number, first?: string): z.input<typeof change> {
  const { edits, pages } = diffOf(editsOf(db, row));
  if (maxEdits !== undefined) edits.sort((a, b) => Number(b.memory === first) - Number(a.memory === first));
  return { ...row, edits: edits.slice(0, maxEdits), pages: pages.slice(0, maxEdits), editCount: edits.length };
}

export const changeOperations = [
  operation({
    name: 'changes.list',
    methods: ['GET'],
    path: '/v1/changes',
    summary: 'The journal, newest first',
    input: z.strictObject({
      memory: z.string().optional().describe('Only the changes to this note.'),
      maxEdits: z
        .int()
        .min(0)
        .optional()
        .describe('Give at most this many edits of each change, that of `memory` first.'),
      ...pageFields,
    }),
    output: listOf(change),
    handle(parts, { memory, maxEdits, ...paging }) {
      const page = pageOfRows(paging, (last = NO_LAST_PK, count) =>
        parts.db.all<Change>(
          `SELECT * FROM changes WHERE pk < :last
           AND (:memory IS NULL OR pk IN (SELECT change FROM edits WHERE memory = :memory)) ORDER BY pk DESC LIMIT :count`,
          { last, count, memory: memory ?? null },
        ),
      );
      return mapPage(page, (row) => viewOf(parts, row, maxEdits, memory));
    },
  }),
  operation({
    name: 'changes.get',
    methods: ['GET'],
    path: '/v1/changes/{id}',
    summary: 'One changeset',
    input: z.strictObject(idField),
    output: change,
    handle: (parts, { id }) => viewOf(parts, getChange(parts.db, id)),
  }),
  operation({
    name: 'changes.revert',
    methods: ['POST'],
    path: '/v1/changes/{id}/revert',
    summary: 'Undo a changeset, or one fact of it. Answers with the changeset that does so',
    input: z.strictObject({
      ...idField,
      memory: z.string().optional().describe('Undo only what was done to this note.'),
    }),
    output: change,
    handle: (parts, { id, memory }) => viewOf(parts, revert(parts.store, id, memory)),
  }),
] as const;
