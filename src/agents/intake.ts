import { createReadStream, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Env, Home } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import type { SessionFacts } from '../ingest/formats/format.js';
import { exportSession, isOpencodeDatabase } from '../ingest/formats/opencode-database.js';
import { type IngestDependencies, type IngestOptions, type IngestResult, ingest } from '../ingest/ingest.js';
import { isModelFolder } from '../ingest/model-folder.js';
import { isFileFault, tailFile } from '../ingest/tail.js';
import { isAnyKeptOut, keepOut } from '../storage/kept-out.js';
import { findSession } from '../storage/sessions/sessions.js';
import { sourceOf } from '../storage/sources.js';
import { DreamdError, messageOf } from '../util/errors.js';
import { isAbsent, readText } from '../util/files.js';
import { KeyedQueue } from '../util/keyed-queue.js';
import { adapterFor } from './adapters/index.js';
import { type ExclusionTest, exclusionTest } from './exclusion.js';
import { readSpool } from './hook-files.js';

export interface IntakeDependencies extends IngestDependencies {
  home: Home;
  env: Env;
  settings: Settings;
  log: Logger;
}

/** For an agent that writes late: how long a hand-over stays in the spool, and how often it is read meanwhile. */
const LATE_WRITE_MS = 15_000;
const LATE_POLL_MS = 1000;

const excluded = (cause: string): DreamdError =>
  new DreamdError('excluded', cause, 'POST /v1/transcripts takes it all the same.');

/** Reads agents' transcript files for hooks, the watcher and `import`, less what the user keeps out. */
export class Intake {
  /** By path: why a file that an agent is writing could not be read. */
  readonly failures = new Map<string, string>();
  private readonly reading = new KeyedQueue();
  /** Settings do not change while the daemon runs, so these need no second look. */
  private readonly excludedPaths = new Set<string>();
  private isStopped = false;
  private lateTimer: NodeJS.Timeout | undefined;

  readonly isExcluded: ExclusionTest;

  constructor(private readonly dependencies: IntakeDependencies) {
    this.isExcluded = exclusionTest(dependencies.settings['agents.exclude'], dependencies.projects, dependencies.env);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.lateTimer);
    await this.reading.onIdle();
  }

  read(
    path: string,
    given: SessionFacts,
    options: IngestOptions & { again?: boolean } = {},
  ): Promise<IngestResult | undefined> {
    return this.queued(path, () =>
      tailFile(this.dependencies, path, given, { ...options, screen: (facts) => this.screen(path, facts) }),
    );
  }

  /** Reads `given.session`, whole, from opencode's database. */
  readFromDatabase(path: string, given: SessionFacts, options: IngestOptions = {}): Promise<IngestResult> {
    return this.queued(path, () =>
      ingest(this.dependencies, exportSession(path, given.session), given, {
        ...options,
        isLocal: true,
        screen: (facts) => this.screen(path, facts),
      }),
    );
  }

  /** One file is read by one caller at a time. Different files do not wait for each other. */
  private queued<Result>(path: string, read: () => Promise<Result>): Promise<Result> {
    return this.reading.run(path, () => {
      if (this.isStopped)
        throw new DreamdError('unavailable', 'The daemon is stopping.', 'Run this again once it is back.');
      return read();
    });
  }

  /** For a file that an agent is writing. Returns false if it is worth another try. */
  async follow(path: string, given: SessionFacts): Promise<boolean> {
    try {
      if (isOpencodeDatabase(path)) await this.readFromDatabase(path, given);
      else if (!this.excludedPaths.has(path)) await this.read(path, given);
      this.failures.delete(path);
      return true;
    } catch (error) {
      const code = error instanceof DreamdError ? error.code : undefined;
      if (code === 'excluded') this.excludedPaths.add(path);
      // A session's file may be empty or half written for a moment, and may be cleaned away.
      if (
        isAbsent(error) ||
        code === 'excluded' ||
        code === 'no_messages' ||
        code === 'empty_body' ||
        code === 'not_found'
      )
        return true;
      if (code === 'unavailable') return false;
      if (code !== 'unknown_format' || (await hasConversation(path)))
        this.failures.set(path, `Cannot read ${path}: ${messageOf(error)}`);
      if (!code) this.dependencies.log.warn({ err: error }, 'cannot read a transcript');
      return isFileFault(error);
    }
  }

  /** Takes in what hooks have handed over, with the transcripts of its sub-agents. */
  async drainSpool(): Promise<void> {
    const { db, home } = this.dependencies;
    this.recordDisabledRuns();
    for (const { name, content, value: entry } of readSpool(home)) {
      if (entry?.disabled) continue;
      if (entry?.path && !this.isExcluded({ cwd: entry.cwd })) {
        // Codex may have compressed it while the entry waited.
        const path = existsSync(entry.path) ? entry.path : `${entry.path}.zst`;
        // The file knows best where its session began, if it says.
        const place = adapterFor(entry.agent).transcriptLacksFolder ? { cwd: entry.cwd } : { defaultCwd: entry.cwd };
        const given: SessionFacts = isOpencodeDatabase(path) ? { ...place, session: entry.session } : place;
        for (const file of subagentFilesOf(path)) await this.follow(file, given);
        if (!(await this.follow(path, given))) continue;
        const session = findSession(db, given.session ?? sourceOf(db, path)?.session ?? '');
        if (session && entry.ended) db.transaction(() => this.dependencies.onStored(session, [], true));
      }
      if (entry && adapterFor(entry.agent).writesLate && isRecent(join(home.spool, name))) {
        this.drainAgainSoon();
        continue;
      }
      // A hook may have written it again in the meantime.
      if (readText(join(home.spool, name)) === content) rmSync(join(home.spool, name), { force: true });
    }
  }

  private drainAgainSoon(): void {
    clearTimeout(this.lateTimer);
    if (this.isStopped) return;
    const drain = (): Promise<void> =>
      this.drainSpool().catch((error: unknown) => this.dependencies.log.warn({ err: error }, 'cannot read the spool'));
    this.lateTimer = setTimeout(drain, LATE_POLL_MS).unref();
  }

  private recordDisabledRuns(): void {
    const { db, home } = this.dependencies;
    for (const { name, value: entry } of readSpool(home, '-off.json')) {
      // The database holds other runs too.
      const path = isOpencodeDatabase(entry?.path ?? '') ? undefined : entry?.path;
      for (const key of [entry?.session, path]) if (key) keepOut(db, key);
      rmSync(join(home.spool, name), { force: true });
    }
  }

  private screen(path: string, facts: SessionFacts): void {
    this.recordDisabledRuns();
    // A sub-agent's file lies in a folder that is named after its parent's session.
    const names = [path, facts.session, facts.parent, ...path.split(/[/\\]/).slice(-3, -1)];
    if (isAnyKeptOut(this.dependencies.db, names)) {
      throw excluded('It is from a run with DREAMD_DISABLE=1.');
    }
    if (isModelFolder(facts.cwd)) throw excluded("It is a session of dreamd's own model.command.");
    const guess = facts.cwdHash
      ? this.dependencies.projects.folderWithHash(facts.cwdHash, facts.defaultCwd)
      : facts.defaultCwd;
    if (this.isExcluded({ ...facts, cwd: facts.cwd ?? guess })) throw excluded('Its project is in agents.exclude.');
  }
}

const isRecent = (path: string): boolean =>
  Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < LATE_WRITE_MS;

/** A file that only holds an agent's bookkeeping so far is no failure. */
async function hasConversation(path: string): Promise<boolean> {
  let recent = '';
  try {
    for await (const chunk of createReadStream(path, 'latin1')) {
      // With the end of the last chunk, and without the zero bytes of UTF-16.
      recent = recent.slice(-32) + chunk.replaceAll('\0', '');
      if (/"(?:role|type)": ?"(?:user|assistant)"/.test(recent)) return true;
    }
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
  return false;
}

function subagentFilesOf(path: string): string[] {
  const folder = join(path.replace(/\.jsonl$/, ''), 'subagents');
  return existsSync(folder)
    ? readdirSync(folder).flatMap((name) => (name.endsWith('.jsonl') ? join(folder, name) : []))
    : [];
}
