import type { Settings } from '../../config/settings.js';
import type { Usage } from '../../context/usage.js';
import type { Model } from '../../llm/model.js';
import type { Spend } from '../../llm/spend.js';
import type { MemoryStore } from '../../notes/store.js';
import { countProposedDreams } from '../../storage/dreams.js';
import { growthByDay } from '../../storage/journal/growth.js';
import { progressCounters } from '../../storage/progress.js';
import { type SessionTotals, sessionTotals } from '../../storage/sessions/listing.js';
import { type Clock, DAY, iso } from '../../util/time.js';
import type { ReviewService } from '../review.js';
import { findScope, type ProjectFinder, projectShown, type ScopeInput, scopesShown } from '../scopes.js';
import { showableTasks } from './tasks.js';

export interface OverviewDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
  settings: Pick<Settings, 'context.budget'>;
  clock: Clock;
  model: Pick<Model, 'isOn'>;
  usage: Pick<Usage, 'readsOn'>;
  spend: Pick<Spend, 'byDay'>;
  review: Pick<ReviewService, 'itemsIn'>;
}

export interface PolledState {
  /** Changes when notes, sessions or dreams do. */
  stamp: string;
  budget: number;
  notesToReview: number;
  dreamsToReview: number;
}

export interface Totals extends SessionTotals {
  hasModel: boolean;
  memories: number;
  lessons: number;
  tasks: number;
  toReview: number;
}

export interface DayOfActivity {
  day: string;
  memories: number;
  bytes: number;
  recalls: number;
  tokens: number;
}

/** The figures that the web page polls, sums up and plots. */
export class OverviewService {
  constructor(private readonly deps: OverviewDependencies) {}

  async state(): Promise<PolledState> {
    const { store, settings, review } = this.deps;
    const notesToReview = (await review.itemsIn()).length;
    const dreamsToReview = countProposedDreams(store.db);
    const stamp = [store.catalog.version, dreamsToReview, ...progressCounters(store.db)].join('-');
    return { stamp, budget: settings['context.budget'], notesToReview, dreamsToReview };
  }

  /** How much has been read, and how much was learned from it. */
  async totals(input: ScopeInput): Promise<Totals> {
    const { store, projects, model, review } = this.deps;
    const scope = findScope(projects, input);
    const scopes = scopesShown(store.catalog, scope, input.only);
    const project = projectShown(scope, input.only);
    const notes = store.catalog.notes(scopes);
    return {
      ...sessionTotals(store.db, project),
      hasModel: model.isOn,
      memories: notes.length,
      lessons: notes.filter(({ author }) => author === 'agent').length,
      tasks: showableTasks(store, project).length,
      toReview: (await review.itemsIn(scopes)).length,
    };
  }

  /** The last `count` days in UTC, oldest first. Past sizes come from walking the journal back from the present size. */
  activity(count: number): DayOfActivity[] {
    const { store, usage, spend, clock } = this.deps;
    const now = clock();
    const newestFirst = Array.from({ length: count }, (_, ago) => iso(now - ago * DAY).slice(0, 10));
    const firstDay = newestFirst.at(-1) ?? '';
    const growth = new Map(growthByDay(store.db, firstDay).map((row) => [row.day, row]));
    const tokens = new Map(spend.byDay(firstDay).map((row) => [row.day, row.tokens]));
    const files = [...store.catalog.files.values()].filter((file) => file.note);
    let memories = files.length;
    let bytes = files.reduce((sum, file) => sum + Buffer.byteLength(file.content), 0);
    const days: DayOfActivity[] = [];
    for (const day of newestFirst) {
      days.unshift({ day, memories, bytes, recalls: usage.readsOn(day), tokens: tokens.get(day) ?? 0 });
      memories = Math.max(0, memories - (growth.get(day)?.notes ?? 0));
      bytes = Math.max(0, bytes - (growth.get(day)?.bytes ?? 0));
    }
    return days;
  }
}
