import { z } from 'zod';
import { notesOf, outdatedEdits } from '../../dream/apply.js';
import {
  DREAM_OUTCOMES,
  DREAM_STATUSES,
  type Dream,
  type DreamRow,
  dreamOf,
  getDream,
  PHASES,
  proposalOf,
} from '../../dream/records.js';
import { getSession } from '../../storage/sessions.js';
import { redact } from '../../text/redact.js';
import { LIMITS } from '../../util/limits.js';
import { idField, operation, scopeFields } from '../operation.js';
import { listOf, mapPage, NO_LAST_PK, pageFields, pageOfRows } from '../paging.js';
import { namedScope, type Services } from '../services.js';
import { diff, diffOf } from './changes.js';
import { modelUsage } from './sessions.js';

const dream = z
  .object({
    id: z.string(),
    status: z.enum(DREAM_STATUSES),
    outcome: z.enum(DREAM_OUTCOMES).nullable(),
    trigger: z.enum(['manual', 'schedule']),
    scope: z
      .object({ project: z.string().nullable(), subagent: z.string().nullable() })
      .nullable()
      .describe('Null is every scope.'),
    phases: z.array(
      z.object({ name: z.enum(PHASES), startedAt: z.string(), ms: z.int(), counts: z.record(z.string(), z.int()) }),
    ),
    extractions: z.array(z.string()).describe('The changesets from the waiting sessions that it read first.'),
    change: z.string().nullable().describe('The changeset that it applied.'),
    proposal: diff.nullable().describe('What it would change, while it waits for review.'),
    guard: z.array(z.string()).describe('Why the guard held it for review.'),
    skipped: z.array(z.string()).describe('Notes that were edited in the meantime, and so are left alone.'),
    replacedBy: z
      .string()
      .optional()
      .describe('On a proposal that no person discarded: the dream that took its place.'),
    warnings: z.array(z.string()),
    usage: modelUsage,
    error: z.object({ code: z.string(), message: z.string(), hint: z.string() }).nullable(),
    createdAt: z.string(),
    finishedAt: z.string().nullable(),
  })
  .meta({ id: 'Dream' });

function proposalView({ db, store }: Services, id: string): Pick<z.input<typeof dream>, 'proposal' | 'skipped'> {
  const { catalog } = store;
  const edits = proposalOf(db, id);
  const drafted = new Map(edits.flatMap(({ memory, after }) => (after === null ? [] : [[memory, after]])));
  return {
    proposal: diffOf(edits, (memory) => drafted.get(memory) ?? catalog.content(catalog.pathOf(memory) ?? '')),
    skipped: notesOf(outdatedEdits(store, edits, ({ path, before }) => catalog.content(path) === before)),
  };
}

const viewOf = (parts: Services, record: Dream): z.input<typeof dream> => ({
  ...record,
  ...(record.outcome === 'proposed' ? proposalView(parts, record.id) : { proposal: null }),
  usage: parts.spend.ofJob(record.id),
});

const onDream = <const Action extends string>(
  action: Action,
  summary: string,
  act: (parts: Services, id: string) => Dream | Promise<Dream>,
) =>
  operation({
    name: `dreams.${action}`,
    methods: ['POST'],
    path: `/v1/dreams/{id}/${action}`,
    summary,
    input: z.strictObject(idField),
    output: dream,
    handle: async (parts, { id }) => viewOf(parts, await act(parts, id)),
  });

export const dreamOperations = [
  operation({
    name: 'dreams.create',
    methods: ['POST'],
    path: '/v1/dreams',
    summary: 'Dream now, over one scope or over all',
    status: 201,
    input: z.strictObject({
      ...scopeFields,
      only: z.literal('user').optional().describe("Over the user's own notes alone."),
      sessions: z.array(z.string()).max(LIMITS.dreamSessions).optional().describe('Read only these sessions.'),
      instructions: z
        .string()
        .max(LIMITS.instructionChars)
        .optional()
        .describe('They steer a model. The rules engine does not read them.'),
      review: z.boolean().default(false).describe('Propose, and wait for apply or discard.'),
      wait: z.boolean().default(false).describe('Answer when the dream is over.'),
    }),
    output: dream,
    async handle(parts, input) {
      const queued = await parts.dreamer.request({
        trigger: 'manual',
        scope: input.only ? { project: null, subagent: input.subagent ?? null } : (namedScope(parts, input) ?? null),
        sessions: input.sessions?.map((id) => getSession(parts.db, id).id) ?? null,
        instructions: input.instructions ? redact(input.instructions) : null,
        review: input.review,
      });
      return viewOf(parts, input.wait ? await parts.dreamer.finished(queued.id) : queued);
    },
  }),
  operation({
    name: 'dreams.list',
    methods: ['GET'],
    path: '/v1/dreams',
    summary: 'Dreams, newest first',
    input: z.strictObject(pageFields),
    output: listOf(dream),
    handle(parts, input) {
      const sql = 'SELECT pk, status, outcome, record FROM dreams WHERE pk < ? ORDER BY pk DESC LIMIT ?';
      const page = pageOfRows(input, (last = NO_LAST_PK, count) => parts.db.all<DreamRow>(sql, last, count));
      return mapPage(page, (row) => viewOf(parts, dreamOf(row)));
    },
  }),
  operation({
    name: 'dreams.get',
    methods: ['GET'],
    path: '/v1/dreams/{id}',
    summary: 'A dream, with its phases so far',
    input: z.strictObject(idField),
    output: dream,
    handle: (parts, { id }) => viewOf(parts, getDream(parts.db, id)),
  }),
  onDream('cancel', 'Stop a pending or running dream, which then changes nothing', ({ dreamer }, id) =>
    dreamer.cancel(id),
  ),
  onDream('apply', 'Apply a dream that waits for review', ({ dreamer }, id) => dreamer.apply(id)),
  onDream('discard', 'Drop a dream that waits for review. No later dream takes its steps unasked', ({ dreamer }, id) =>
    dreamer.discard(id),
  ),
] as const;
