import { z } from 'zod';
import { readHookReports } from '../../agents/connections.js';
import { rulesLeftOut } from '../../context/context.js';
import { dreamsWhere, newestDream } from '../../dream/records.js';
import { countBacklog } from '../../learn/backlog.js';
import { countToReview } from '../../learn/review.js';
import { countSessions } from '../../storage/jobs.js';
import { plural } from '../../text/strings.js';
import { VERSION } from '../../util/version.js';
import { operation } from '../operation.js';
import type { Services } from '../services.js';
import { projectWarnings } from './projects.js';
import { repeats, repeatsOf } from './repeats.js';

const MAX_WARNINGS_OF_A_KIND = 50;

function overflowWarnings({ store, settings }: Services): string[] {
  return store.catalog.scopes().flatMap((scope) => {
    const count = rulesLeftOut(store, scope, settings['context.budget']);
    const where = [scope.project ?? 'the user', scope.subagent].filter(Boolean).join(', sub-agent ');
    const advice = 'Pin those that matter most, forget some, or raise context.budget.';
    return count > 0
      ? `The context budget has no room for ${plural(count, 'standing rule')} of ${where}. ${advice}`
      : [];
  });
}

function dreamWarnings({ db }: Services): string[] {
  const [failed, completed] = [newestDream(db, 'failed'), newestDream(db, 'completed')];
  const hasFailed = failed && (failed.finishedAt ?? '') > (completed?.finishedAt ?? '');
  return [
    ...dreamsWhere(db, "outcome = 'proposed'").map(({ id }) => `Dream ${id} waits for review: dreamd dream show ${id}`),
    ...(hasFailed ? [`The last dream failed: ${failed.error?.message}`] : []),
    ...(completed?.warnings.filter((warning) => warning.startsWith('Memory ')) ?? []),
  ];
}

function warningsOf(parts: Services, failedSessions: number): string[] {
  const { store, handEdits, watcher, projects, transcriptWatcher, intake, home } = parts;
  const kinds = [
    store.paused ? [`${store.paused} Run "dreamd confirm restore" or "dreamd confirm forget".`] : [],
    watcher.failure ? [watcher.failure] : [],
    [...handEdits.problems.values()],
    [...store.indexes.failures.values()],
    projects.warnings,
    projectWarnings(parts),
    transcriptWatcher.failure ? [transcriptWatcher.failure] : [],
    [...intake.failures.values()],
    [...readHookReports(home)].flatMap(([agent, { at, error }]) =>
      error ? `The last hook of ${agent}, at ${at}, failed: ${error}.` : [],
    ),
    failedSessions > 0
      ? [`Extraction failed for ${plural(failedSessions, 'session')}. GET /v1/sessions gives the cause.`]
      : [],
    parts.model.warnings(),
    parts.embeddings.warnings(),
    overflowWarnings(parts),
    dreamWarnings(parts),
    parts.sync.warnings(),
    parts.upkeep.warnings(),
  ];
  return kinds.flatMap((warnings) => {
    const rest = warnings.length - MAX_WARNINGS_OF_A_KIND;
    return rest > 0
      ? [...warnings.slice(0, MAX_WARNINGS_OF_A_KIND), `There are ${rest} more warnings like these.`]
      : warnings;
  });
}

export const statusOperations = [
  operation({
    name: 'status.get',
    methods: ['GET'],
    path: '/v1/status',
    summary: 'What the daemon holds, what it is doing, and what needs a person',
    input: z.strictObject({}),
    output: z.object({
      version: z.string(),
      engine: z.string(),
      sessions: z.object({ total: z.int(), waiting: z.int(), failed: z.int() }),
      backlog: z.object({
        sessions: z.int().describe('Of those that wait, the past ones that the model is to read again.'),
        heldUpBy: z.string().nullable().describe('Why none of them is being read.'),
      }),
      memories: z.int(),
      review: z.object({ suggestions: z.int(), pairs: z.int() }),
      repeats,
      dream: z.object({
        running: z.boolean(),
        last: z.string().nullable().describe('When the last dream that completed ended.'),
        next: z.string().nullable(),
      }),
      spend: z.object({ tokensToday: z.int(), dailyTokens: z.int() }),
      embeddings: z.object({
        model: z.string().nullable().describe('Null while it is off.'),
        reranker: z.string().nullable(),
        loaded: z.boolean().describe('Whether the model is in memory now.'),
        waiting: z.int().describe('The messages, notes, pages and task records that only their words find as yet.'),
        indexed: z.int().describe('Those that have their vectors.'),
        progress: z.string().nullable().describe('What is being downloaded, installed or loaded.'),
        heldUpBy: z.string().nullable().describe('Why none of those that wait is being indexed.'),
      }),
      warnings: z.array(z.string()),
    }),
    handle(parts) {
      const { db, store, spend, dreamer, schedule, extractor } = parts;
      const [sessions, backlog] = [countSessions(db), countBacklog(db)];
      return {
        version: VERSION,
        engine: extractor.engine,
        sessions,
        backlog: { sessions: backlog, heldUpBy: backlog > 0 ? extractor.backlogObstacle() : null },
        memories: store.catalog.notes().length,
        review: countToReview(store),
        repeats: repeatsOf(parts),
        dream: {
          running: dreamer.isRunning,
          last: newestDream(db, 'completed')?.finishedAt ?? null,
          next: schedule.next,
        },
        spend: { tokensToday: spend.today(), dailyTokens: spend.dailyTokens },
        embeddings: parts.embeddings.status(),
        warnings: warningsOf(parts, sessions.failed),
      };
    },
  }),
  operation({
    name: 'deletion.confirm',
    methods: ['POST'],
    path: '/v1/deletion/confirm',
    summary: 'End the pause after a mass deletion under memory/',
    input: z.strictObject({
      action: z.enum(['restore', 'forget']).describe('Write the missing files again, or forget them.'),
    }),
    output: z.object({ files: z.int() }),
    handle: ({ handEdits }, { action }) => ({ files: handEdits.confirm(action) }),
  }),
] as const;
