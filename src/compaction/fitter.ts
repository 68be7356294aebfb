import type { Home } from '../config/home.js';
import type { SessionFacts } from '../ingest/formats/format.js';
import type { IngestDependencies } from '../ingest/ingest.js';
import { summarize } from '../learn/summary.js';
import { findSession, getSession, type Session } from '../storage/sessions/sessions.js';
import { DreamdError, explain } from '../util/errors.js';
import { KeyedQueue } from '../util/keyed-queue.js';
import { ContextWindow, type WindowRequest } from './context-window.js';
import { applyLayers, checkRequest, type FitOptions, type Fitted } from './layers.js';
import { SessionSecrets } from './secrets.js';
import { buildSessionNote, MAX_SESSION_NOTE_TOKENS, storedSessionNote } from './session-note/build.js';
import { SessionNoteUpdater } from './session-note/updater.js';
import { type FitState, loadState, saveState } from './state.js';
import type { SummaryDependencies } from './summary.js';
import { ToolResults } from './tool-results.js';
import { storeTranscript } from './transcript.js';
import { transcriptRows } from './transcript-rows.js';

const SUMMARY_DELAY_MS = 5000;
const MAX_IDLE_SESSIONS = 200;

export interface FitterDependencies extends IngestDependencies, SummaryDependencies {
  home: Pick<Home, 'toolResults'>;
}

export interface FitRequest extends WindowRequest, FitOptions {
  facts: SessionFacts & { session: string };
  model?: string | undefined;
}

/** What is held in memory for a session in use. It can be dropped whenever the session is idle. */
interface ActiveSession {
  /** Aborts the session's calls and background work. */
  controller: AbortController;
  secrets: SessionSecrets;
  updater: SessionNoteUpdater;
  /** The state that the last call saved, so that the next need not load it. */
  state?: FitState | undefined;
}

/** Runs the calls on each session one at a time, and the work that follows them in the background. */
export class Fitter {
  private readonly active = new Map<string, ActiveSession>();
  private readonly calls = new KeyedQueue();
  private readonly awaitingSummary = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(private readonly dependencies: FitterDependencies) {}

  toolResults(session: string): ToolResults {
    return new ToolResults(this.dependencies.home.toolResults, session);
  }

  sessionNote(id: string): string {
    const { db } = this.dependencies;
    const session = getSession(db, id);
    const state = loadState(db, session);
    return buildSessionNote(
      transcriptRows(db, session, state),
      storedSessionNote(db, session, state),
      MAX_SESSION_NOTE_TOKENS,
    ).text;
  }

  fit(request: FitRequest): Promise<Fitted> {
    const active = this.activate(request.facts.session);
    return this.calls.run(request.facts.session, () => this.run(request, active));
  }

  get hasUnwrittenSummaries(): boolean {
    return this.awaitingSummary.size > 0;
  }

  /** Writes the summary of each session that has new messages, for the `recent` part of a context to read. */
  flushSummaries(): void {
    const { db, store, log } = this.dependencies;
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const id of this.awaitingSummary) {
      this.awaitingSummary.delete(id);
      try {
        store.assertWritable();
        const session = getSession(db, id);
        if (session.learn) summarize(store, session);
      } catch (error) {
        log.warn({ cause: explain(error).code }, 'a hand-off waits for the extraction of its session');
      }
    }
  }

  /** Erases the session's tool results, and ends the work on it. Its rows are deleted with the session's. */
  eraseSession({ id }: Session): void {
    const reason = new DreamdError(
      'conflict',
      `Session "${id}" was erased during the call.`,
      'Use another session id.',
    );
    this.active.get(id)?.controller.abort(reason);
    this.active.delete(id);
    this.awaitingSummary.delete(id);
    this.toolResults(id).erase();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    const sessions = [...this.active.values()];
    for (const { controller } of sessions) controller.abort(stopping());
    await this.calls.onIdle();
    await Promise.all(sessions.map(({ updater }) => updater.running));
    this.flushSummaries();
  }

  /** Makes the session the most recently used, and evicts the least recently used of the idle ones. */
  private activate(id: string): ActiveSession {
    if (this.isStopped) throw stopping();
    const active = this.active.get(id) ?? {
      controller: new AbortController(),
      secrets: new SessionSecrets(this.dependencies.knownSecrets),
      updater: new SessionNoteUpdater(this.dependencies),
    };
    this.active.delete(id);
    for (const [otherId, { updater }] of this.active) {
      if (this.active.size < MAX_IDLE_SESSIONS) break;
      if (!this.calls.has(otherId) && !updater.running) this.active.delete(otherId);
    }
    this.active.set(id, active);
    return active;
  }

  private async run(request: FitRequest, active: ActiveSession): Promise<Fitted> {
    const { db } = this.dependencies;
    const { facts, model } = request;
    const { secrets } = active;
    const { signal } = active.controller;
    signal.throwIfAborted();
    const results = this.toolResults(facts.session);
    const known = findSession(db, facts.session);
    const state = (known && active.state) ?? loadState(db, known);
    // The call changes the state in place, so the next call may reuse it only if this one succeeds.
    active.state = undefined;
    const window = new ContextWindow(db, known, state, request, results);
    checkRequest(window, request.keep);

    const hasNewMessages = window.tracked.some(({ unstored }) => unstored);
    await storeTranscript(this.dependencies, { facts, results, secrets }, window.tracked, signal);
    const session = getSession(db, facts.session);
    if (hasNewMessages) this.scheduleSummary(session);

    const call = { session, window, secrets, model, signal };
    const stateBeforeLayers = hasNewMessages ? JSON.stringify(state) : undefined;
    const fitted = await applyLayers(this.dependencies, call, request).catch((error: unknown) => {
      // The messages are stored, though they did not fit, and must be recognised when they come again.
      const isErased = this.active.get(session.id) !== active;
      if (stateBeforeLayers && !isErased) saveState(db, session, JSON.parse(stateBeforeLayers));
      throw error;
    });
    active.state = state;
    if (hasNewMessages) active.updater.afterFit(call, fitted.level === 'critical');
    return fitted;
  }

  private scheduleSummary(session: Session): void {
    this.awaitingSummary.add(session.id);
    this.timer ??= setTimeout(() => this.flushSummaries(), SUMMARY_DELAY_MS).unref();
  }
}

const stopping = (): DreamdError =>
  new DreamdError('unavailable', 'The daemon is stopping.', 'Call again after its start.');
