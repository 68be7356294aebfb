import type { Home } from '../config/home.js';
import type { SessionFacts } from '../ingest/formats/format.js';
import type { IngestParts } from '../ingest/ingest.js';
import { summarize } from '../learn/summary.js';
import { ModelFailure } from '../llm/failure.js';
import { findSession, getSession, type Session } from '../storage/sessions.js';
import { DreamdError, explain } from '../util/errors.js';
import { applyLayers, checkKeep, type Fitted, type Signals } from './layers.js';
import { buildNote, MAX_NOTE_TOKENS, writtenNote } from './note.js';
import { updateNote } from './note-writer.js';
import { rowsOf } from './observations.js';
import { record, Secrets } from './record.js';
import { type FitState, loadState, saveState } from './state.js';
import { MAX_FAILURES, type SummaryParts, wasAsked } from './summary.js';
import { ToolResults } from './tool-results.js';
import { Window, type WindowRequest } from './window.js';

const HAND_OFF_DELAY_MS = 5000;
const MAX_IDLE_SESSIONS = 200;
/** The model updates the note when the conversation has grown by this many tokens, or this share of the window. */
const NOTE_GROWTH_TOKENS = 10_000;
const NOTE_GROWTH_SHARE = 0.2;

export interface FitterParts extends IngestParts, SummaryParts {
  home: Home;
}

export interface FitRequest extends WindowRequest, Signals {
  facts: SessionFacts & { session: string };
  model?: string | undefined;
}

/** What is held in memory of a session in use. Losing it loses nothing. */
class Live {
  readonly ending = new AbortController();
  turn: Promise<unknown> = Promise.resolve();
  calls = 0;
  state: FitState | undefined;
  noting: Promise<void> | undefined;
  growth = 0;
  noteFailures = 0;

  constructor(readonly secrets: Secrets) {}
}

/** Runs the calls on each session one at a time, and the work that follows them in the background. */
export class Fitter {
  private readonly live = new Map<string, Live>();
  private readonly awaitingHandOff = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(private readonly parts: FitterParts) {}

  toolResults(session: string): ToolResults {
    return new ToolResults(this.parts.home.toolResults, session);
  }

  note(id: string): string {
    const { db } = this.parts;
    const session = getSession(db, id);
    const state = loadState(db, session);
    return buildNote(rowsOf(db, session, state), writtenNote(db, session, state), MAX_NOTE_TOKENS).text;
  }

  fit(request: FitRequest): Promise<Fitted> {
    const live = this.liveOf(request.facts.session);
    live.calls++;
    const result = live.turn.then(() => this.run(request, live)).finally(() => live.calls--);
    live.turn = result.catch(() => undefined);
    return result;
  }

  /** Writes where each fitted session now stands, which `recent` in a context reads. */
  handOff(): void {
    const { db, store, log } = this.parts;
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const id of this.awaitingHandOff) {
      this.awaitingHandOff.delete(id);
      try {
        store.assertWritable();
        const session = getSession(db, id);
        if (session.learn) summarize(store, session);
      } catch (error) {
        log.warn({ cause: explain(error).code }, 'a hand-off waits for the extraction of its session');
      }
    }
  }

  /** Erases the session's tool results, and ends the work on it. Its rows go with the session's own. */
  forget({ id }: Session): void {
    const reason = new DreamdError(
      'conflict',
      `Session "${id}" was erased during the call.`,
      'Use another session id.',
    );
    this.live.get(id)?.ending.abort(reason);
    this.live.delete(id);
    this.awaitingHandOff.delete(id);
    this.toolResults(id).erase();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    const sessions = [...this.live.values()];
    for (const { ending } of sessions) ending.abort(stopping());
    await Promise.all(sessions.flatMap(({ turn, noting }) => [turn, noting]));
    this.handOff();
  }

  private liveOf(id: string): Live {
    if (this.isStopped) throw stopping();
    const live = this.live.get(id) ?? new Live(new Secrets(this.parts.knownSecrets));
    this.live.delete(id);
    for (const [other, { calls, noting }] of this.live) {
      if (this.live.size < MAX_IDLE_SESSIONS) break;
      if (calls === 0 && !noting) this.live.delete(other);
    }
    this.live.set(id, live);
    return live;
  }

  private async run(request: FitRequest, live: Live): Promise<Fitted> {
    const { parts } = this;
    const { facts, model } = request;
    const { secrets } = live;
    const { signal } = live.ending;
    signal.throwIfAborted();
    const results = this.toolResults(facts.session);
    const known = findSession(parts.db, facts.session);
    const state = (known && live.state) ?? loadState(parts.db, known);
    // The call changes it in place, so it is of use to the next only if this one succeeds.
    live.state = undefined;
    const window = new Window(parts.db, known, state, request, results);
    checkKeep(window, request.keep);
    const hasNews = window.items.some((item) => item.unstored);
    await record(parts, { facts, results, secrets }, window.items, signal);
    const session = getSession(parts.db, facts.session);
    const undecided = hasNews ? JSON.stringify(state) : undefined;
    if (hasNews) {
      this.awaitingHandOff.add(session.id);
      this.timer ??= setTimeout(() => this.handOff(), HAND_OFF_DELAY_MS).unref();
    }
    const fitted = await applyLayers(parts, { session, window, secrets, model, signal }, request).catch((error) => {
      // The messages are stored, though they did not fit, and must be known when they come again.
      if (undecided && this.live.get(session.id) === live) saveState(parts.db, session, JSON.parse(undecided));
      throw error;
    });
    live.state = state;
    if (hasNews) this.noteGrowth(session, live, window, fitted);
    return fitted;
  }

  private noteGrowth(session: Session, live: Live, window: Window, { level }: Fitted): void {
    const { db, model, log } = this.parts;
    if (!model.isOn || live.noteFailures >= MAX_FAILURES) return;
    for (const { item, estimate } of window.messages) if (item.unstored) live.growth += estimate;
    // An update that starts at the swap is too late for it.
    if (live.noting || level === 'critical') return;
    if (live.growth < Math.min(NOTE_GROWTH_TOKENS, window.usable * NOTE_GROWTH_SHARE)) return;
    live.growth = 0;
    live.noting = updateNote(db, model, session, live.ending.signal)
      .then(() => {
        live.noteFailures = 0;
      })
      .catch((error: unknown) => {
        if (live.ending.signal.aborted) return;
        if (!(error instanceof ModelFailure) || wasAsked(error)) live.noteFailures++;
        log.warn({ cause: explain(error).message }, 'the session note was not updated');
      })
      .finally(() => {
        live.noting = undefined;
      });
  }
}

const stopping = (): DreamdError =>
  new DreamdError('unavailable', 'The daemon is stopping.', 'Call again after its start.');
