import { z } from 'zod';
import { type Merge, mergeOfChange } from '../../maintenance/project-merges.js';
import { type Edit, OPS } from '../../notes/draft.js';
import { CAUSES, type Change, getChange, type JournalEdit } from '../../notes/journal.js';
import { placeOf } from '../../notes/layout.js';
import { revert } from '../../notes/revert.js';
import { bodyIn } from '../../notes/version.js';
import { clip } from '../../text/strings.js';
import { groupBy } from '../../util/collections.js';
import { conflict } from '../../util/errors.js';
import { idField, operation } from '../operation.js';
import { listOf, mapPage, NO_LAST_PK, pageFields, pageOfRows } from '../paging.js';
import type { Services } from '../services.js';
import { mergeNow, undoUnlessSynced } from './projects.js';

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

const SUCCESSOR_CHARS = 300;

/** `contentOf` gives a note's file as it was after these edits. */
export function diffOf(
  all: (JournalEdit | (Edit & { reverted?: never; purged?: never }))[],
  contentOf: (memory: string) => string | null,
): z.input<typeof diff> {
  const successorOf = (id: string) => {
    const content = contentOf(id);
    return { id, text: content && clip(bodyIn(content), SUCCESSOR_CHARS) };
  };
  const shown = all.map((edit) => ({
    ...edit,
    path: `memory/${edit.path}`,
    reverted: Boolean(edit.reverted),
    purged: Boolean(edit.purged),
  }));
  // A move is two files in the journal, and one edit to a reader.
  const edits = [...groupBy(shown, (edit) => edit.memory)].flatMap(([memory, steps]) => {
    const main = steps.find((step) => step.after !== null) ?? steps[0];
    if (memory === null || !main) return [];
    const old = steps.find((step) => step.before !== null);
    const from = old?.path === main.path ? undefined : old?.path;
    const successor = main.successor && main.successor !== memory ? successorOf(main.successor) : undefined;
    return { ...main, memory, before: old?.before ?? null, from, successor };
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

const excerptFields = {
  maxEdits: z.int().min(0).optional().describe('Give at most this many of `edits`.'),
  skipEdits: z.int().min(0).optional().describe('Leave out this many from the start of `edits`.'),
  maxPages: z.int().min(0).optional().describe('Give at most this many of `pages`.'),
};

type Excerpt = z.output<z.ZodObject<typeof excerptFields>> & { memory?: string | undefined };

/** An import is one change of many thousand files, so only the wanted ones are read. */
const EXCERPT = `
  SELECT * FROM edits WHERE change = :change AND (
    memory IN (SELECT memory FROM edits WHERE change = :change AND memory IS NOT NULL GROUP BY memory
      ORDER BY memory IS NOT :first, min(pk) LIMIT :maxEdits OFFSET :skipEdits)
    OR pk IN (SELECT pk FROM edits WHERE change = :change AND memory IS NULL AND path GLOB '*/wiki/*.md'
      ORDER BY pk LIMIT :maxPages)) ORDER BY pk`;

function viewOf({ db }: Services, row: Change, excerpt: Excerpt = {}): z.input<typeof change> {
  const { maxEdits = -1, skipEdits = 0, maxPages = -1, memory: first = null } = excerpt;
  const edits = db.all<JournalEdit>(EXCERPT, { change: row.pk, first, maxEdits, skipEdits, maxPages });
  const editCount = db.value<number>('SELECT count(DISTINCT memory) FROM edits WHERE change = ?', row.pk) ?? 0;
  const sql = 'SELECT after FROM edits WHERE memory = ? AND change <= ? AND after IS NOT NULL ORDER BY pk DESC LIMIT 1';
  return { ...row, ...diffOf(edits, (memory) => db.value<string>(sql, memory, row.pk) ?? null), editCount };
}

/** A project's notes move with its sessions and its name, so a merge is undone, or made again, only as a whole. */
async function revertMerge(parts: Services, merge: Merge, id: string, memory: string | undefined): Promise<Change> {
  const { source, target, isUndone } = merge;
  const { editCount } = viewOf(parts, getChange(parts.db, id), { maxEdits: 0, maxPages: 0 });
  if (memory !== undefined && editCount > 1)
    throw conflict(`That change moved all of project ${source}.`, 'Undo all of it, or move this one memory.');
  if (isUndone && id === merge.change) throw conflict('That was undone already.', 'To bring it back, undo the undo.');
  const { change } = await (isUndone
    ? mergeNow(parts, parts.projects.rootOf(source), parts.projects.rootOf(target))
    : undoUnlessSynced(parts, merge));
  return getChange(parts.db, change ?? id);
}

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
    handle(parts, input) {
      const page = pageOfRows(input, (last = NO_LAST_PK, count) =>
        parts.db.all<Change>(
          `SELECT * FROM changes WHERE pk < :last
           AND (:memory IS NULL OR pk IN (SELECT change FROM edits WHERE memory = :memory)) ORDER BY pk DESC LIMIT :count`,
          { last, count, memory: input.memory ?? null },
        ),
      );
      return mapPage(page, (row) => viewOf(parts, row, input));
    },
  }),
  operation({
    name: 'changes.get',
    methods: ['GET'],
    path: '/v1/changes/{id}',
    summary: 'One changeset',
    input: z.strictObject({ ...idField, ...excerptFields }),
    output: change,
    handle: (parts, input) => viewOf(parts, getChange(parts.db, input.id), input),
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
    async handle(parts, { id, memory }) {
      const merge = mergeOfChange(parts.db, id);
      return viewOf(parts, merge ? await revertMerge(parts, merge, id, memory) : revert(parts.store, id, memory));
    },
  }),
] as const;
