import { z } from 'zod';
import { reviewItems } from '../../learn/review.js';
import { showableIn, type TaskRecord, taskRecords } from '../../notes/task-records.js';
import { HAS_FAILED, IS_WAITING } from '../../storage/jobs.js';
import { findSession } from '../../storage/sessions.js';
import { compare, groupBy } from '../../util/collections.js';
import { operation, readScopeFields } from '../operation.js';
import { sliceFields, sliceOf, sliceSchema } from '../paging.js';
import { namedScope, type Services, scopesShown } from '../services.js';
import { IN_SCOPE, sessionFilter } from './web-sessions.js';

const SESSION_COUNTS = `
  SELECT count(*) AS sessions, total(s.total) AS messages, count(DISTINCT project) AS projects,
    total(learn AND j.session IS NULL) AS read, total(learn AND ${IS_WAITING}) AS waiting,
    total(learn AND ${HAS_FAILED}) AS failed
  FROM sessions s LEFT JOIN jobs j ON j.session = s.pk WHERE ${IN_SCOPE}`;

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

function viewOf(record: TaskRecord): z.input<typeof task> {
  const parts = [...record.body.matchAll(/\n(\w+): (.*)/g)].map(([, label = '', text = '']) => ({ label, text }));
  return {
    ...record,
    parts: parts.flatMap(({ label, text }) =>
      label === 'Cues' ? [] : { label, text: text.replace(CITED_MESSAGE, '') },
    ),
    message: CITED_MESSAGE.exec(record.body)?.[1] ?? null,
  };
}

/** Without those that repeat something forgotten. With `project` undefined, those of every project. */
function showableTasks({ store }: Services, project: string | null | undefined): TaskRecord[] {
  return [...groupBy(taskRecords(store, project), (record) => record.project)].flatMap(([owner, records]) => {
    const mayShow = showableIn(store.db, owner);
    return records.filter(({ body }) => mayShow(body));
  });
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
    async handle(parts, input) {
      const { db, store, model } = parts;
      const scope = namedScope(parts, input);
      const scopes = scopesShown(store.catalog, scope, input.only);
      const filter = sessionFilter(scope, input.only);
      const notes = store.catalog.notes(scopes);
      return {
        ...(db.get(SESSION_COUNTS, filter) as z.input<typeof sessionCounts>),
        hasModel: model.isOn,
        memories: notes.length,
        lessons: notes.filter(({ author }) => author === 'agent').length,
        tasks: showableTasks(parts, scope && filter.project).length,
        toReview: (await reviewItems(store, scopes)).length,
      };
    },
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
    handle(parts, { session, id, ...input }) {
      const scope = namedScope(parts, input);
      const project = session
        ? (findSession(parts.db, session)?.project ?? null)
        : scope && sessionFilter(scope, input.only).project;
      const records = showableTasks(parts, project).filter(
        (record) => record.session === (session ?? record.session) && record.id === (id ?? record.id),
      );
      return sliceOf(input, session ? records : records.reverse().sort((a, b) => compare(b.at, a.at)), viewOf);
    },
  }),
] as const;
