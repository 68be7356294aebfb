import { hookWarnings } from '../../agents/hook-files.js';
import type { Intake } from '../../agents/intake.js';
import type { TranscriptWatcher } from '../../agents/transcript-watcher.js';
import type { Home } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';
import { conflictWarnings, newestDream, proposedDreams } from '../../dream/records.js';
import type { HandEdits } from '../../notes/hand-edits.js';
import type { Scope } from '../../notes/layout.js';
import type { MemoryStore } from '../../notes/store.js';
import type { MemoryWatcher } from '../../notes/watcher.js';
import type { Projects } from '../../projects/projects.js';
import type { Database } from '../../storage/database.js';
import { plural } from '../../text/strings.js';
import { OverflowFinder } from './overflow.js';
import { ProjectWarnings } from './project-warnings.js';

const MAX_WARNINGS_OF_A_KIND = 50;

interface WarningSource {
  warnings(): string[];
}

export interface WarningDependencies {
  home: Home;
  settings: Pick<Settings, 'context.budget'>;
  store: MemoryStore;
  projects: Projects;
  handEdits: Pick<HandEdits, 'problems'>;
  watcher: Pick<MemoryWatcher, 'failure'>;
  transcriptWatcher: Pick<TranscriptWatcher, 'failure'>;
  intake: Pick<Intake, 'failures'>;
  model: WarningSource;
  embeddings: WarningSource;
  sync: WarningSource;
  maintenance: WarningSource;
}

function overflowWarning(scope: Scope, leftOut: number): string {
  const rules = plural(leftOut, 'standing rule');
  const where = [scope.project ?? 'the user', scope.subagent].filter(Boolean).join(', sub-agent ');
  return `The context budget has no room for ${rules} of ${where}. Pin those that matter most, forget some, or raise context.budget.`;
}

function dreamWarnings(db: Database): string[] {
  const failed = newestDream(db, 'failed');
  const completed = newestDream(db, 'completed');
  const hasLastFailed = failed && (failed.finishedAt ?? '') > (completed?.finishedAt ?? '');
  return [
    ...proposedDreams(db).map(({ id }) => `Dream ${id} waits for review: dreamd dream show ${id}`),
    ...(hasLastFailed ? [`The last dream failed: ${failed.error?.message}`] : []),
    ...(completed ? conflictWarnings(completed) : []),
  ];
}

const extractionWarnings = (failedSessions: number): string[] =>
  failedSessions > 0
    ? [`Extraction failed for ${plural(failedSessions, 'session')}. GET /v1/sessions gives the cause.`]
    : [];

/** Describes the first items of one kind, and counts the rest. */
function describeFirst<Item>(items: Item[], describe: (item: Item) => string): string[] {
  const shown = items.slice(0, MAX_WARNINGS_OF_A_KIND).map(describe);
  const rest = items.length - shown.length;
  return rest > 0 ? [...shown, `There are ${rest} more warnings like these.`] : shown;
}

const first = (warnings: Iterable<string>): string[] => describeFirst([...warnings], (warning) => warning);

/** Gathers all that needs a person's attention. */
export class Warnings {
  private readonly overflow: OverflowFinder;
  private readonly projectWarnings: ProjectWarnings;

  constructor(private readonly deps: WarningDependencies) {
    const { store, projects } = deps;
    this.overflow = new OverflowFinder(store);
    this.projectWarnings = new ProjectWarnings({ db: store.db, catalog: store.catalog, projects });
  }

  all(failedSessions: number): string[] {
    const { deps } = this;
    const { store, watcher, transcriptWatcher } = deps;
    const budget = deps.settings['context.budget'];
    return [
      store.paused ? [`${store.paused} Run "dreamd confirm restore" or "dreamd confirm forget".`] : [],
      watcher.failure ? [watcher.failure] : [],
      first(deps.handEdits.problems.values()),
      first(store.indexes.failures.values()),
      first(deps.projects.warnings),
      first(this.projectWarnings.all()),
      transcriptWatcher.failure ? [transcriptWatcher.failure] : [],
      first(deps.intake.failures.values()),
      first(hookWarnings(deps.home)),
      extractionWarnings(failedSessions),
      first(deps.model.warnings()),
      first(deps.embeddings.warnings()),
      describeFirst(this.overflow.overflowingScopes(budget), (scope) =>
        overflowWarning(scope, this.overflow.rulesLeftOut(scope, budget)),
      ),
      first(dreamWarnings(store.db)),
      first(deps.sync.warnings()),
      first(deps.maintenance.warnings()),
    ].flat();
  }
}
