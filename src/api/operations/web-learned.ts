import { z } from 'zod';
import type { TaskRecord } from '../../notes/task-records.js';
import { sliceOf } from '../../services/paging.js';
import { operation, readScopeFields } from '../operation.js';
import { sliceFields, sliceSchema } from '../paging.js';

const sessionCounts = z.object({
  sessions: z.int(),
  messages: z.int(),
  projects: z.int(),
  read: z
    .int()
    .describe('The sessions that extraction is done with. Those stored for search only are in none of these.'),
  waiting: z.int(),
  failed: z.int(),
});

const task = z
  .object({
    id: z.string(),
    project: z.string().nullable(),
    session: z.string(),
    at: z.string().describe('When its session ended.'),
    title: z.string(),
    parts: z.array(z.object({ label: z.string(), text: z.string() })).describe('Such as its cause and its outcome.'),
    message: z.string().nullable().describe('The message that its quote is from.'),
  })
  .meta({ id: 'TaskRecord' });

const CITED_MESSAGE = / \(message (.+?)\)$/;

function taskView(record: TaskRecord): z.input<typeof task> {
  const parts = [...record.body.matchAll(/\n(\w+): (.*)/g)].map(([, label = '', text = '']) => ({ label, text }));
  return {
    ...record,
    parts: parts.flatMap(({ label, text }) =>
      label === 'Cues' ? [] : { label, text: text.replace(CITED_MESSAGE, '') },
    ),
    message: CITED_MESSAGE.exec(record.body)?.[1] ?? null,
  };
}

export const webLearnedOperations = [
  operation({
    name: 'web.overview',
    methods: ['GET'],
    path: '/v1/web/overview',
    summary: 'How much has been read, and how much was learned from it',
    input: z.strictObject(readScopeFields),
    output: sessionCounts.extend({
      hasModel: z.boolean(),
      memories: z.int().describe('Served notes, with the lessons.'),
      lessons: z.int(),
      tasks: z.int(),
      toReview: z.int(),
    }),
    handle: ({ overview }, scope) => overview.totals(scope),
  }),
  operation({
    name: 'web.tasks',
    methods: ['GET'],
    path: '/v1/web/tasks',
    summary: "Task records, newest first, or one session's in their order",
    input: z.strictObject({
      ...readScopeFields,
      session: z.string().optional(),
      id: z.string().optional(),
      ...sliceFields,
    }),
    output: sliceSchema(task),
    handle: ({ tasks }, input) => sliceOf(input, tasks.list(input), taskView),
  }),
] as const;
