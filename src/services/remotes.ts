import type { Settings } from '../config/settings.js';
import { isSuggestion } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { ProjectHint } from '../projects/directory.js';
import type { Projects } from '../projects/projects.js';
import type { Report } from '../sync/report.js';
import { sharedContext } from '../sync/shared-context.js';
import type { Sync } from '../sync/sync.js';
import { setTeam } from '../sync/team-remotes.js';
import { DreamdError, notFound } from '../util/errors.js';
import { withoutCredentials } from '../util/remote-url.js';

export interface RemoteDependencies {
  store: Pick<MemoryStore, 'db' | 'catalog'>;
  projects: Pick<Projects, 'find' | 'register' | 'rootOf' | 'learn'>;
  settings: Pick<Settings, 'context.budget'>;
  sync: Pick<Sync, 'channels' | 'lastReport' | 'run' | 'schedule' | 'setPersonalRemote'>;
}

export interface SyncStatus {
  /** `project` is null for personal sync, and `remote` is without credentials. */
  remotes: { project: string | null; remote: string; branch: string; last: Report | null }[];
  next: string | null;
  /** How many synced notes wait for review. */
  pending: number;
}

const BYTES_PER_TOKEN = 4;

function required(project: string | null): string {
  if (project === null) throw new DreamdError('invalid_request', 'This needs a project.', 'Add `project` or `cwd`.');
  return project;
}

/** The git remotes of personal and team sync. */
export class RemoteService {
  constructor(private readonly deps: RemoteDependencies) {}

  status(): SyncStatus {
    const { sync } = this.deps;
    const remotes = sync
      .channels()
      .map((channel) => ({ ...channel, remote: withoutCredentials(channel.remote), last: sync.lastReport(channel) }));
    return { remotes, next: sync.schedule.next, pending: this.countPending() };
  }

  async syncAll(): Promise<{ results: Report[]; pending: number }> {
    const { sync } = this.deps;
    if (sync.channels().length === 0)
      throw new DreamdError(
        'invalid_request',
        'No remote is set.',
        'Run "dreamd sync --remote <url>", or "--team <url>".',
      );
    return { results: await sync.run(), pending: this.countPending() };
  }

  /** Null removes it. */
  setPersonal(remote: string | null): SyncStatus {
    this.deps.sync.setPersonalRemote(remote);
    return this.status();
  }

  /** A null `remote` removes it. */
  setTeam(project: ProjectHint, remote: string | null, branch: string): SyncStatus {
    const { store, projects } = this.deps;
    setTeam(store.db, required(projects.register(project)), remote === null ? null : { remote, branch });
    return this.status();
  }

  /** Has the next personal sync move all of one project into another. Returns the id that stays. */
  link(project: ProjectHint, target: string): string {
    const { store, projects, sync } = this.deps;
    if (!sync.channels().some((channel) => channel.project === null))
      throw new DreamdError('invalid_request', 'No personal remote is set.', 'Run "dreamd sync --remote <url>" first.');
    const to = projects.rootOf(target);
    if (!store.catalog.scopes().some((scope) => scope.project === to)) throw notFound('project', to, '/v1/projects');
    const from = required(projects.register(project));
    if (from !== to) projects.learn(from, null, to);
    return to;
  }

  /** A context of only the notes that the project's team shares. `budget` is in tokens. */
  sharedContext(project: ProjectHint, budget?: number, maxChars?: number): ReturnType<typeof sharedContext> {
    const { store, projects, settings } = this.deps;
    return sharedContext(store.catalog, required(projects.find(project)), {
      bytes: (budget ?? settings['context.budget']) * BYTES_PER_TOKEN,
      chars: maxChars ?? Number.POSITIVE_INFINITY,
    });
  }

  private countPending(): number {
    return this.deps.store.catalog.pendingNotes().filter((note) => !isSuggestion(note)).length;
  }
}
