import { type RepeatReport, repeatReport } from '../../context/repeats.js';
import type { Dreamer } from '../../dream/dreamer.js';
import { newestDream } from '../../dream/records.js';
import type { DreamSchedule } from '../../dream/schedule.js';
import type { ExtractionScheduler } from '../../learn/scheduler.js';
import type { Spend } from '../../llm/spend.js';
import type { MemoryStore } from '../../notes/store.js';
import type { Embeddings } from '../../search/vector/embeddings.js';
import { countBacklog } from '../../storage/jobs/backlog.js';
import { countSessions } from '../../storage/jobs/jobs.js';
import type { Clock } from '../../util/time.js';
import { VERSION } from '../../util/version.js';
import { ReviewCounter, type ReviewCounts } from './review-counts.js';
import type { Warnings } from './warnings.js';

export const REPEAT_WEEKS = 8;

export interface StatusDependencies {
  store: MemoryStore;
  clock: Clock;
  extraction: Pick<ExtractionScheduler, 'engine' | 'backlogObstacle'>;
  dreamer: Pick<Dreamer, 'isRunning'>;
  schedule: Pick<DreamSchedule, 'next'>;
  spend: Pick<Spend, 'today' | 'dailyTokens'>;
  embeddings: Pick<Embeddings, 'status'>;
  warnings: Pick<Warnings, 'all'>;
}

export interface Status {
  version: string;
  engine: string;
  sessions: { total: number; waiting: number; failed: number };
  backlog: { sessions: number; heldUpBy: string | null };
  memories: number;
  review: ReviewCounts;
  repeats: RepeatReport;
  dream: { running: boolean; last: string | null; next: string | null };
  spend: { tokensToday: number; dailyTokens: number };
  embeddings: ReturnType<Embeddings['status']>;
  warnings: string[];
}

/** What the daemon holds, what it is doing, and what needs a person. */
export class StatusService {
  private readonly reviewCounter: ReviewCounter;

  constructor(private readonly deps: StatusDependencies) {
    this.reviewCounter = new ReviewCounter(deps.store.catalog);
  }

  get(): Status {
    const { store, clock, extraction, dreamer, schedule, spend, embeddings, warnings } = this.deps;
    const { db } = store;
    const sessions = countSessions(db);
    const backlog = countBacklog(db);
    return {
      version: VERSION,
      engine: extraction.engine,
      sessions,
      backlog: { sessions: backlog, heldUpBy: backlog > 0 ? extraction.backlogObstacle() : null },
      memories: store.catalog.noteCount,
      review: this.reviewCounter.count(),
      repeats: repeatReport(store, clock(), REPEAT_WEEKS),
      dream: {
        running: dreamer.isRunning,
        last: newestDream(db, 'completed')?.finishedAt ?? null,
        next: schedule.next,
      },
      spend: { tokensToday: spend.today(), dailyTokens: spend.dailyTokens },
      embeddings: embeddings.status(),
      warnings: warnings.all(sessions.failed),
    };
  }
}
