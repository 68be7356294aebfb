import type { Home } from '../config/home.js';
import type { Dreamer } from '../dream/dreamer.js';
import { newestDream } from '../dream/records.js';
import type { Spend } from '../llm/spend.js';
import type { Catalog } from '../notes/catalog.js';
import type { Database } from '../storage/database.js';
import { countDreams, DREAM_STATUSES } from '../storage/dreams.js';
import { countSessions } from '../storage/jobs/jobs.js';
import { sizeOf } from '../util/files.js';

export interface MetricsDependencies {
  db: Database;
  home: Pick<Home, 'database'>;
  catalog: Pick<Catalog, 'noteCount'>;
  dreamer: Pick<Dreamer, 'isRunning'>;
  spend: Spend;
}

type Reading = [labels: Record<string, string>, value: number];

/** A name that ends in _total is a counter, and any other a gauge. */
export interface Metric {
  name: string;
  help: string;
  labelNames?: string[];
  value: number | Reading[];
}

interface Definition extends Omit<Metric, 'value'> {
  read(deps: MetricsDependencies): Metric['value'];
}

const METRICS: Definition[] = [
  {
    name: 'dreamd_queue_depth',
    help: 'Sessions that wait for extraction, and dreams that wait for their turn.',
    labelNames: ['queue'],
    read: ({ db }) => [
      [{ queue: 'extract' }, countSessions(db).waiting],
      [{ queue: 'dream' }, countDreams(db, 'pending')],
    ],
  },
  { name: 'dreamd_sessions', help: 'Stored sessions.', read: ({ db }) => countSessions(db).total },
  {
    name: 'dreamd_sessions_failed',
    help: 'Sessions whose extraction failed.',
    read: ({ db }) => countSessions(db).failed,
  },
  { name: 'dreamd_memories', help: 'Notes that are served.', read: ({ catalog }) => catalog.noteCount },
  {
    name: 'dreamd_dreams_total',
    help: 'Dreams that have ended.',
    labelNames: ['status'],
    read: ({ db }) =>
      DREAM_STATUSES.filter((status) => status !== 'pending' && status !== 'running').map((status) => [
        { status },
        countDreams(db, status),
      ]),
  },
  { name: 'dreamd_dream_running', help: '1 during a dream.', read: ({ dreamer }) => Number(dreamer.isRunning) },
  {
    name: 'dreamd_last_dream_timestamp_seconds',
    help: 'When the last completed dream ended, or 0.',
    read: ({ db }) => Date.parse(newestDream(db, 'completed')?.finishedAt ?? '') / 1000 || 0,
  },
  {
    name: 'dreamd_last_dream_phase_seconds',
    help: 'How long each phase of the last completed dream took.',
    labelNames: ['phase'],
    read: ({ db }) => newestDream(db, 'completed')?.phases.map(({ name, ms }) => [{ phase: name }, ms / 1000]) ?? [],
  },
  {
    name: 'dreamd_spend_today_tokens',
    help: "Tokens counted against today's cap.",
    read: ({ spend }) => spend.today(),
  },
  { name: 'dreamd_spend_cap_tokens', help: 'The daily cap.', read: ({ spend }) => spend.dailyTokens },
  {
    name: 'dreamd_model_calls_total',
    help: 'Attempts at a model call.',
    labelNames: ['purpose'],
    read: ({ spend }) => spend.byPurpose().map(({ purpose, calls }) => [{ purpose }, calls]),
  },
  {
    name: 'dreamd_model_tokens_total',
    help: 'Tokens that the model reported.',
    labelNames: ['purpose', 'kind'],
    read: ({ spend }) =>
      spend.byPurpose().flatMap(({ purpose, ...usage }): Reading[] => [
        [{ purpose, kind: 'input' }, usage.inputTokens],
        [{ purpose, kind: 'output' }, usage.outputTokens],
        [{ purpose, kind: 'cache_read' }, usage.cacheReadTokens],
        [{ purpose, kind: 'cache_write' }, usage.cacheWriteTokens],
      ]),
  },
  {
    name: 'dreamd_database_bytes',
    help: 'The size of the database with its log.',
    read: ({ home }) => sizeOf(home.database) + sizeOf(`${home.database}-wal`),
  },
  // prom-client's own process metrics would keep a timer running in an idle daemon.
  { name: 'process_resident_memory_bytes', help: 'Resident memory.', read: () => process.memoryUsage.rss() },
  {
    name: 'process_cpu_seconds_total',
    help: 'User and system CPU time.',
    read: () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6,
  },
];

export const readMetrics = (deps: MetricsDependencies): Metric[] =>
  METRICS.map(({ read, ...description }) => ({ ...description, value: read(deps) }));
