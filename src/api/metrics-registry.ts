import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { DREAM_STATUSES, newestDream } from '../dream/records.js';
import { countSessions } from '../storage/jobs.js';
import { sizeOf } from '../util/files.js';
import type { Services } from './services.js';

export interface Sample {
  method: string;
  route: string;
  status: number;
  seconds: number;
}

export interface Metrics {
  registry: Registry;
  observe(sample: Sample): void;
}

type Reading = [labels: Record<string, string>, value: number];

/** A figure that is read at each scrape. A name that ends in _total is a counter. */
interface Figure {
  name: string;
  help: string;
  labelNames?: string[];
  read(parts: Services): number | Reading[];
}

const dreamsIn = ({ db }: Services, status: string): number =>
  db.value('SELECT count(*) FROM dreams WHERE status = ?', status) ?? 0;

const FIGURES: Figure[] = [
  {
    name: 'dreamd_queue_depth',
    help: 'Sessions that wait for extraction, and dreams that wait for their turn.',
    labelNames: ['queue'],
    read: (parts) => [
      [{ queue: 'extract' }, countSessions(parts.db).waiting],
      [{ queue: 'dream' }, dreamsIn(parts, 'pending')],
    ],
  },
  { name: 'dreamd_sessions', help: 'Stored sessions.', read: ({ db }) => countSessions(db).total },
  {
    name: 'dreamd_sessions_failed',
    help: 'Sessions whose extraction failed.',
    read: ({ db }) => countSessions(db).failed,
  },
  { name: 'dreamd_memories', help: 'Notes that are served.', read: ({ store }) => store.catalog.notes().length },
  {
    name: 'dreamd_dreams_total',
    help: 'Dreams that have ended.',
    labelNames: ['status'],
    read: (parts) =>
      DREAM_STATUSES.filter((status) => status !== 'pending' && status !== 'running').map((status) => [
        { status },
        dreamsIn(parts, status),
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

export function createMetrics(parts: Services): Metrics {
  const registry = new Registry();
  const registers = [registry];
  for (const { read, ...description } of FIGURES) {
    const collect = (): void => {
      const readings = read(parts);
      metric.reset();
      if (typeof readings === 'number') metric.inc(readings);
      else for (const [labels, value] of readings) metric.inc(labels, value);
    };
    const options = { ...description, registers, collect };
    const metric = description.name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  }
  const latency = new Histogram({
    name: 'dreamd_request_duration_seconds',
    help: 'How long requests took.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registers,
  });
  return { registry, observe: ({ seconds, ...labels }) => latency.observe(labels, seconds) };
}
