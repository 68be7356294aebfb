import { rm } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import { type Env, expandTilde, type Home } from '../config/home.js';
import { type Settings, saveSetting } from '../config/settings.js';
import { ABSENCE_MS, type HandEdits } from '../notes/hand-edits.js';
import { lastChangePk } from '../storage/journal/changes.js';
import { listTeams } from '../storage/sync-teams.js';
import type { BulkWork } from '../util/bulk-work.js';
import { DreamdError, explain } from '../util/errors.js';
import { digest, newId } from '../util/ids.js';
import { Recurring } from '../util/recurring.js';
import { isLocalPath, withoutCredentials } from '../util/remote-url.js';
import { iso } from '../util/time.js';
import { type Address, Branch } from './branch.js';
import { fetchMergePush, type Merge } from './fetch-merge-push.js';
import { mergePersonal } from './personal.js';
import { exposureWarnings, type Report, reviewWarnings, warningsIn } from './report.js';
import { prepareRepository } from './repository.js';
import { SyncRun, type SyncRunDependencies, type SyncTotals } from './sync-run.js';
import { mergeTeam } from './team.js';

export interface SyncDependencies extends SyncRunDependencies {
  home: Home;
  handEdits: Pick<HandEdits, 'rescan' | 'isWaiting'>;
  bulkWork: Pick<BulkWork, 'run'>;
  settings: Pick<Settings, 'sync.remote' | 'sync.schedule' | 'sync.timeout' | 'sync.author'>;
  log: Logger;
  env: Env;
}

/** One branch that this machine syncs with. */
export interface Channel extends Address {
  /** The team's project, or null for personal sync. */
  project: string | null;
}

export const PERSONAL_BRANCH = 'dreamd';

const keyOf = ({ project, remote, branch }: Channel): string =>
  `sync ${digest(JSON.stringify([project, remote, branch]))}`;

/** Syncs with each remote, one at a time. A git repository exists in the home only while a sync runs. */
export class Sync {
  readonly schedule: Recurring;
  private personal: string | null;
  private readonly queue = new PQueue({ concurrency: 1 });
  private running: { controller: AbortController; done: Promise<unknown> } | undefined;
  private isStopped = false;
  /** By channel: the state of both sides when it was last up to date. While that holds, nothing is fetched. */
  private readonly upToDateAt = new Map<string, string>();

  constructor(private readonly deps: SyncDependencies) {
    this.personal = deps.settings['sync.remote'];
    this.schedule = new Recurring(deps.store.db, deps.clock, {
      expression: deps.settings['sync.schedule'],
      key: 'sync due',
      run: () => this.run().then(() => !this.isStopped),
      onError: (error) => deps.log.error({ err: error }, 'a scheduled sync failed'),
    });
  }

  start(): void {
    // A crash may have left a repository behind.
    this.queue
      .add(() => rm(this.deps.home.sync, { recursive: true, force: true }))
      .catch((error: unknown) => this.deps.log.warn({ err: error }, 'cannot clear the sync folder'));
    this.schedule.start();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([this.interrupt('dreamd stopped.'), this.schedule.stop()]);
    await this.queue.onIdle();
  }

  /** Call it after an erasure. It aborts a running sync, whose repository may hold the erased text. */
  async abortAfterErasure(): Promise<void> {
    await this.interrupt('Text was erased while it ran.');
  }

  /** Personal sync comes first, so that a team gets the newest version from any of the person's machines. */
  channels(): Channel[] {
    const personal = this.personal === null ? [] : [{ project: null, remote: this.personal, branch: PERSONAL_BRANCH }];
    return [...personal, ...listTeams(this.deps.store.db)];
  }

  setPersonalRemote(remote: string | null): void {
    if (remote === this.personal) return;
    saveSetting(this.deps.home, this.deps.env, 'sync.remote', remote);
    this.personal = remote;
  }

  lastReport(channel: Channel): Report | null {
    return JSON.parse(this.deps.store.db.state(keyOf(channel)) ?? 'null');
  }

  warnings(): string[] {
    const reports = this.channels().flatMap((channel) => this.lastReport(channel) ?? []);
    return [
      ...exposureWarnings(this.channels()),
      ...reviewWarnings(this.deps.store.catalog),
      ...reports.flatMap(warningsIn),
    ];
  }

  /** A remote that fails is in its report, and does not hold up the others. */
  run(): Promise<Report[]> {
    return this.queue.add(() => this.deps.bulkWork.run(() => this.syncAll()));
  }

  private async syncAll(): Promise<Report[]> {
    const reports: Report[] = [];
    const done = new Set<string>();
    while (!this.isStopped) {
      // The channels are listed again each time, since personal sync may give a team's project another id.
      const channel = this.channels().find((next) => !done.has(keyOf(next)));
      if (!channel) break;
      done.add(keyOf(channel));
      const controller = new AbortController();
      const report = this.syncWith(channel, controller.signal);
      this.running = { controller, done: report.catch(() => undefined) };
      reports.push(await report);
    }
    return reports;
  }

  private async interrupt(why: string): Promise<void> {
    this.running?.controller.abort(new DreamdError('sync_failed', why, 'Sync again.'));
    await this.running?.done;
  }

  private async syncWith(channel: Channel, signal: AbortSignal): Promise<Report> {
    const { home, store, clock, log } = this.deps;
    const report: Report = {
      project: channel.project,
      remote: withoutCredentials(channel.remote),
      at: iso(clock()),
      received: 0,
      sent: 0,
      changes: [],
      warnings: [],
      error: null,
    };
    try {
      await this.readHandEdits();
      await this.syncBranch(channel, report, signal);
    } catch (error) {
      const { code, message, hint } = explain(error);
      report.error = { code, message, hint };
      log.warn({ remote: report.remote, cause: message, ...(code === 'internal' && { err: error }) }, 'sync failed');
    } finally {
      await rm(home.sync, { recursive: true, force: true, maxRetries: 3 });
    }
    if (!this.isStopped) store.db.setState(keyOf(channel), JSON.stringify(report));
    return report;
  }

  /** A file that has just vanished may be an editor's save, a forget or the start of a mass deletion, so this waits to see. */
  private async readHandEdits(): Promise<void> {
    const { handEdits, store } = this.deps;
    await handEdits.rescan();
    if (handEdits.isWaiting && store.paused === null) {
      await sleep(ABSENCE_MS * 1.1);
      await handEdits.rescan();
    }
    store.assertWritable();
  }

  /** A relative path counts from the home. */
  private locateRemote(remote: string): string {
    const { home, env } = this.deps;
    return isLocalPath(remote) && !isAbsolute(remote) ? resolve(home.root, expandTilde(remote, env)) : remote;
  }

  private async syncBranch(channel: Channel, totals: SyncTotals, signal: AbortSignal): Promise<void> {
    const { home, env, settings, clock, store, projects } = this.deps;
    const { project } = channel;
    const git = { folder: join(home.sync, newId('r')), env, timeout: settings['sync.timeout'], signal };
    const signature = await prepareRepository(git, settings['sync.author'], clock());
    const branch = new Branch({ ...channel, remote: this.locateRemote(channel.remote) }, git);

    const tip = await branch.tip();
    const state = JSON.stringify([tip, lastChangePk(store.db), projects.all()]);
    if (this.upToDateAt.get(keyOf(channel)) === state) return;
    const run = new SyncRun(this.deps, branch, signature, project === null ? 'personal' : 'team', totals, signal);
    const merge: Merge = project === null ? mergePersonal : (_, entries) => mergeTeam(run, entries, project);
    const isUpToDate = await fetchMergePush(run, merge, tip);
    if (isUpToDate && totals.warnings.length === 0) this.upToDateAt.set(keyOf(channel), state);
  }
}
