import { z } from 'zod';
import { PHASES } from '../../dream/records.js';
import { DREAM_OUTCOMES, DREAM_STATUSES } from '../../storage/dreams.js';
import { LIMITS } from '../../util/limits.js';
import { idField, operation, scopeFields } from '../operation.js';
import { listOf, pageFields, pageOfRows } from '../paging.js';
import { diff } from './changes.js';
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

const dreamAction = <const Action extends 'cancel' | 'apply' | 'discard'>(action: Action, summary: string) =>
  operation({
    name: `dreams.${action}`,
    methods: ['POST'],
    path: `/v1/dreams/{id}/${action}`,
    summary,
    input: z.strictObject(idField),
    output: dream,
    handle: ({ dreams }, { id }) => dreams[action](id),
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
    handle: ({ dreams }, input) => dreams.start(input),
  }),
  operation({
    name: 'dreams.list',
    methods: ['GET'],
    path: '/v1/dreams',
    summary: 'Dreams, newest first',
    input: z.strictObject(pageFields),
    output: listOf(dream),
    handle: ({ dreams }, input) => pageOfRows(input, (range) => dreams.list(range)),
  }),
  operation({
    name: 'dreams.get',
    methods: ['GET'],
    path: '/v1/dreams/{id}',
    summary: 'A dream, with its phases so far',
    input: z.strictObject(idField),
    output: dream,
    handle: ({ dreams }, { id }) => dreams.get(id),
  }),
  dreamAction('cancel', 'Stop a pending or running dream, which then changes nothing'),
  dreamAction('apply', 'Apply a dream that waits for review'),
  dreamAction('discard', 'Drop a dream that waits for review. No later dream takes its steps unasked'),
] as const;
