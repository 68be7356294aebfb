import { type Estimate, estimateBacklog } from '../learn/backlog.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import type { Model } from '../llm/model.js';
import type { Database } from '../storage/database.js';

export interface BacklogDependencies {
  db: Database;
  model: Pick<Model, 'reload'>;
  extraction: Pick<ExtractionScheduler, 'readBacklog'>;
}

/** The past sessions that only rules have read, and that a model could read again. */
export class BacklogService {
  constructor(private readonly deps: BacklogDependencies) {}

  estimate(): Promise<Estimate> {
    return estimateBacklog(this.deps.db);
  }

  /** Queues them for the model. Returns how many there are. */
  read(): number {
    // The caller may have chosen the model a moment ago.
    this.deps.model.reload();
    return this.deps.extraction.readBacklog();
  }
}
