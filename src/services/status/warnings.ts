import { readHookReports } from '../../agents/connections.js';
import type { Intake } from '../../agents/intake.js';
import type { TranscriptWatcher } from '../../agents/transcript-watcher.js';
import type { Home } from '../../config/home.js';
import type { Settings } from '../../config/settings.js';
import { rulesLeftOut } from '../../context/context.js';
import { conflictWarnings, newestDream, proposedDreams } from '../../dream/records.js';
import type { HandEdits } from '../../notes/hand-edits.js';
import type { MemoryStore } from '../../notes/store.js';
import type { MemoryWatcher } from '../../notes/watcher.js';
import { projectsInUse } from '../../projects/lookup.js';
import type { Projects } from '../../projects/projects.js';
import { relativesAmong } from '../../projects/relatives.js';
import type { Database } from '../../storage/database.js';
import { plural } from '../../text/strings.js';
import { groupBy } from '../../util/collections.js';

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
  upkeep: WarningSource;
}

function projectWarnings({ store, projects }: WarningDependencies): string[] {
  const relatives = relativesAmong(projects, [
    ...projectsInUse({ db: store.db, catalog: store.catalog, projects }).keys(),
  ]);
  return [...groupBy(relatives, ({ of }) => of)].map(([target, group]) => {
    const ids = group.map(({ id }) => id);
    const subject =
      group.length === 1
        ? `Project ${ids[0]} may belong to ${target}: ${group[0]?.reason}`
        : `${group.length} projects may belong to ${target}, as "dreamd projects" shows`;
    return `${subject}. If so: dreamd projects merge ${ids.join(' ')} ${target}. If not: dreamd projects keep ${ids.length > 1 ? '<project>' : ids[0]}`;
  });
}

function overflowWarnings({ store, settings }: WarningDependencies): string[] {
  return store.catalog.scopes().flatMap((scope) => {
    const count = rulesLeftOut(store, scope, settings['context.budget']);
    const where = [scope.project ?? 'the user', scope.subagent].filter(Boolean).join(', sub-agent ');
    const advice = 'Pin those that matter most, forget some, or raise context.budget.';
    return count > 0
      ? `The context budget has no room for ${plural(count, 'standing rule')} of ${where}. ${advice}`
      : [];
  });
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

const hookWarnings = (home: Home): string[] =>
  [...readHookReports(home)].flatMap(([agent, { at, error }]) =>
    error ? `The last hook of ${agent}, at ${at}, failed: ${error}.` : [],
  );

const extractionWarnings = (failedSessions: number): string[] =>
  failedSessions > 0
    ? [`Extraction failed for ${plural(failedSessions, 'session')}. GET /v1/sessions gives the cause.`]
    : [];

function shorten(warnings: string[]): string[] {
  const rest = warnings.length - MAX_WARNINGS_OF_A_KIND;
  if (rest <= 0) return warnings;
  return [...warnings.slice(0, MAX_WARNINGS_OF_A_KIND), `There are ${rest} more warnings like these.`];
}

/** Gathers all that needs a person's attention. */
export class Warnings {
  constructor(private readonly deps: WarningDependencies) {}

  all(failedSessions: number): string[] {
    const { deps } = this;
    const { store, watcher, transcriptWatcher } = deps;
    const kinds = [
      store.paused ? [`${store.paused} Run "dreamd confirm restore" or "dreamd confirm forget".`] : [],
      watcher.failure ? [watcher.failure] : [],
      [...deps.handEdits.problems.values()],
      [...store.indexes.failures.values()],
      deps.projects.warnings,
      projectWarnings(deps),
      transcriptWatcher.failure ? [transcriptWatcher.failure] : [],
      [...deps.intake.failures.values()],
      hookWarnings(deps.home),
      extractionWarnings(failedSessions),
      deps.model.warnings(),
      deps.embeddings.warnings(),
      overflowWarnings(deps),
      dreamWarnings(store.db),
      deps.sync.warnings(),
      deps.upkeep.warnings(),
    ];
    return kinds.flatMap(shorten);
  }
}
