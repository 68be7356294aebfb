import { rm } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type Env, expandTilde, type Home } from '../config/home.js';
import { type Settings, saveSetting } from '../config/settings.js';
import { ABSENCE_MS, type HandEdits } from '../notes/hand-edits.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { newestChangeKey } from '../storage/journal/for-sync.js';
import { listTeams } from '../storage/sync-teams.js';
import { DreamdError, explain } from '../util/errors.js';
import { digest, newId } from '../util/ids.js';
import { Recurring } from '../util/recurring.js';
import { isLocalPath, withoutCredentials } from '../util/remote-url.js';
import { type Clock, iso } from '../util/time.js';
import { type Address, Branch } from './branch.js';
import { exchange, type Merge, Round, type Tally } from './exchange.js';
import { mergePersonal } from './personal.js';
import { exposureWarnings, type Report, reviewWarnings, warningsIn } from './report.js';
import { prepareRepository } from './repository.js';
import { mergeTeam } from './team.js';

export interface SyncParts {
  home: Home;
  store: MemoryStore;
  projects: Projects;
  handEdits: HandEdits;
  settings: Settings;
  clock: Clock;
  log: Logger;
  env: Env;
}

export interface Channel extends Address {
  /** The team's project, or null for personal sync. */
  project: string | null;
}

export const PERSONAL_BRANCH = 'dreamd';

const keyOf = ({ project, remote, branch }: Channel): string =>
  `sync ${digest(JSON.stringify([project, remote, branch]))}`;

/** Syncs with each remote in turn, one run at a time. A git repository exists in the home only while one runs. */
export class Sync {
  readonly schedule: Recurring;
  private personal: string | null;
  private queue: Promise<unknown> = Promise.resolve();
  private running: { controller: AbortController; done: Promise<unknown> } | undefined;
  private isStopped = false;
  /** By channel: both sides as they were when it last had nothing to do. */
  private readonly settled = new Map<string, string>();

  constructor(private readonly parts: SyncParts) {
    this.personal = parts.settings['sync.remote'];
    this.schedule = new Recurring(parts.store.db, parts.clock, {
      expression: parts.settings['sync.schedule'],
      key: 'sync due',
      run: () => this.run().then(() => !this.isStopped),
      onError: (error) => parts.log.error({ err: error }, 'a scheduled sync failed'),
    });
  }

  start(): void {
    // What a crash left behind.
    this.queue = rm(this.parts.home.sync, { recursive: true, force: true }).catch((error: unknown) =>
      this.parts.log.warn({ err: error }, 'cannot clear the sync folder'),
    );
    this.schedule.start();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([this.interrupt('dreamd stopped.'), this.schedule.stop()]);
    await this.queue;
  }

  /** Call it after an erasure, so that no copy of the erased text stays in the home. */
  async erased(): Promise<void> {
    await this.interrupt('Text was erased while it ran.');
  }

  /** Personal sync comes first, so that a team gets the newest version from any of the person's machines. */
  channels(): Channel[] {
    const personal = this.personal === null ? [] : [{ project: null, remote: this.personal, branch: PERSONAL_BRANCH }];
    return [...personal, ...listTeams(this.parts.store.db)];
  }

  setPersonalRemote(remote: string | null): void {
    if (remote === this.personal) return;
    saveSetting(this.parts.home, this.parts.env, 'sync.remote', remote);
    this.personal = remote;
  }

  lastReport(channel: Channel): Report | null {
    return JSON.parse(this.parts.store.db.state(keyOf(channel)) ?? 'null');
  }

  warnings(): string[] {
    const reports = this.channels().flatMap((channel) => this.lastReport(channel) ?? []);
    return [
      ...exposureWarnings(this.channels()),
      ...reviewWarnings(this.parts.store.catalog),
      ...reports.flatMap(warningsIn),
    ];
  }

  /** A remote that fails is in its report, and does not hold up the others. */
  run(): Promise<Report[]> {
    const run = this.queue.then(async () => {
      const reports: Report[] = [];
      const done = new Set<string>();
      while (!this.isStopped) {
        // Personal sync may give a team's project another id.
        const channel = this.channels().find((next) => !done.has(keyOf(next)));
        if (!channel) break;
        done.add(keyOf(channel));
        const controller = new AbortController();
        const report = this.syncWith(channel, controller.signal);
        this.running = { controller, done: report.catch(() => undefined) };
        reports.push(await report);
      }
      return reports;
    });
    this.queue = run.catch(() => undefined);
    return run;
  }

  private async interrupt(why: string): Promise<void> {
    this.running?.controller.abort(new DreamdError('sync_failed', why, 'Sync again.'));
    await this.running?.done;
  }

  private async syncWith(channel: Channel, signal: AbortSignal): Promise<Report> {
    const { home, store, clock, log } = this.parts;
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
      await this.takeInHandEdits();
      await this.exchangeWith(channel, report, signal);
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

  /** A file that has just vanished may be an editor's save, a forget, or the start of a mass deletion. */
  private async takeInHandEdits(): Promise<void> {
    const { handEdits, store } = this.parts;
    await handEdits.sweep();
    if (handEdits.isWaiting && store.paused === null) {
      await sleep(ABSENCE_MS * 1.1);
      await handEdits.sweep();
    }
    store.assertWritable();
  }

  private async exchangeWith(channel: Channel, tally: Tally, signal: AbortSignal): Promise<void> {
    const { home, env, settings, clock, store, projects } = this.parts;
    const { project, remote } = channel;
    const git = { folder: join(home.sync, newId('r')), env, timeout: settings['sync.timeout'], signal };
    const signature = await prepareRepository(git, settings['sync.author'], clock());
    const path = isLocalPath(remote) && !isAbsolute(remote) && resolve(home.root, expandTilde(remote, env));
    const branch = new Branch({ ...channel, remote: path || remote }, git);

    const tip = await branch.tip();
    const state = JSON.stringify([tip, newestChangeKey(store.db), projects.all()]);
    if (this.settled.get(keyOf(channel)) === state) return;
    const round = new Round(this.parts, branch, signature, project === null ? 'personal' : 'team', tally, signal);
    const merge: Merge = project === null ? mergePersonal : (_, entries) => mergeTeam(round, entries, project);
    if ((await exchange(round, merge, tip)) && tally.warnings.length === 0) this.settled.set(keyOf(channel), state);
  }
}
