import { STEP_HEADING } from '../ingest/formats/content.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryReader, Snapshots } from '../notes/reader.js';
import { isTaskRecordId } from '../notes/task-records.js';
import { warmNoteIndex } from '../search/lexical/memory-index.js';
import { isNote } from '../search/lexical/memory-search.js';
import { byteLength } from '../text/strings.js';
import { closeToFailure, closeToPrompt, type Recalled } from './close-matches.js';
import { buildContext, type Context, type ContextRequest } from './context.js';
import { type Audience, resumedContext, startingContext } from './opening.js';
import { rankedNotes } from './ranking.js';
import { type Reminder, reminderOf } from './reminder.js';
import { hasCurrentWording, type ServedLog } from './served.js';
import { hasTrigger, type Step, triggeredBy } from './triggers.js';
import { recallsIn, type UsageCounter } from './usage.js';

/** What a context may ask of the writer. Each gives up in time, and none is needed for an answer. */
export interface ContextWriter {
  /** Learns from what other sessions of the project have just said. */
  learnLatest(project: string | null): Promise<void>;
  /** Writes the summaries that `sessions.fit` has put off. */
  flushSummaries(): Promise<void>;
  /** The ids of the notes that a model picks for a goal. Undefined leaves it to the lexical ranking. */
  chooseNotes(goal: string, scopes: Scope[], patienceMs?: number): Promise<string[] | undefined>;
}

export interface AssemblerDependencies {
  memory: Snapshots;
  served: ServedLog;
  usage: UsageCounter;
  writer: ContextWriter;
  /** `context.budget`, in tokens. */
  budget: number;
}

/** The context window of a live session, or of one of its sub-agents. */
export interface AgentWindow {
  /** Under which name what it is given is recorded. */
  key: string;
  session: string;
  scope: Scope;
  /** The most that its agent takes from a hook. */
  maxBytes: number;
  /** Whether a resumed session still has what it was given. */
  survivesResume: boolean;
  /** Reads the agent's instruction files, and gives a test for the notes that they hold. */
  readInstructions(): Audience['isInstructed'];
}

export type RequestedContext = Pick<ContextRequest, 'scope' | 'only' | 'goal' | 'maxChars' | 'recent' | 'session'> & {
  budget?: number | undefined;
};

const PROMPT_HEADING = 'Recalled for this request; it may be out of date.';
/** The hook gives up at 1,750 ms from its own start. */
const CHOOSING_MS = 1200;

/** Everything that an agent is given from memory without searching is put together here. */
export class ContextAssembler {
  constructor(private readonly deps: AssemblerDependencies) {}

  /** For a caller of the API, or of the MCP tool. */
  async onRequest(request: RequestedContext): Promise<Context> {
    const { memory, usage, writer } = this.deps;
    const { scope, only, goal = '', budget = this.deps.budget } = request;
    if (request.recent) await writer.flushSummaries();
    const scopes = visibleScopes(scope, only);
    const [chosenIds] = await Promise.all([writer.chooseNotes(goal, scopes), goal && this.warmIndex(scopes)]);
    const context = memory.snapshot((store) =>
      buildContext(store, { ...request, budget, chosen: chosenIds && notesWithIds(store, scopes, chosenIds) }),
    );
    usage.countRead(scope.project);
    usage.countRecalls(recallsIn(goal, context.matched));
    return context;
  }

  /** What a new session would be given. Nothing is recorded. */
  async preview(window: Pick<AgentWindow, 'scope' | 'maxBytes' | 'readInstructions'>): Promise<Context> {
    const audience = await this.prepare(window);
    return this.deps.memory.snapshot((store) => startingContext(store, audience));
  }

  /** Whether the window has had its opening context since its session last started or resumed. */
  hasOpened({ key }: AgentWindow): boolean {
    return this.deps.served.read(key).started;
  }

  /** The window no longer has what it was given, as after a compaction. */
  markEmptied({ key }: AgentWindow): void {
    const { served } = this.deps;
    if (served.read(key).held) served.record(key, { held: null });
  }

  /** The window is to get an opening context with its next prompt. */
  markUnopened({ key }: AgentWindow): void {
    this.deps.served.record(key, { started: false });
  }

  /** The opening context, or what has changed in it if the window still has one. */
  async open(window: AgentWindow): Promise<string> {
    const { memory, served, usage } = this.deps;
    const audience = await this.prepare(window);
    usage.countRead(window.scope.project);
    return memory.snapshot((store) => {
      const { catalog } = store;
      const before = served.read(window.key);
      const { text, notes, handOffs, isWhole } =
        before.held && window.survivesResume
          ? resumedContext(store, audience, before)
          : { ...startingContext(store, audience), isWhole: false };
      // What its instruction files hold counts as served, so that no reminder brings it either.
      const { isInstructed } = audience;
      const instructed = isInstructed ? catalog.notes(visibleScopes(window.scope)).filter(isInstructed) : [];
      const given = [...notes, ...instructed, ...handOffs];
      // A note that was replaced is accounted for now, and must not be followed up at each resume.
      const stillHeld = Object.entries(before.held ?? {}).filter(([id]) => isTaskRecordId(id) || catalog.note(id));
      served.record(window.key, { started: true, held: isWhole ? {} : Object.fromEntries(stillHeld) }, given);
      return text;
    });
  }

  /** The opening context if it is still due, and what bears closely on the words that the person typed. */
  async onPrompt(window: AgentWindow, typed: string): Promise<string> {
    const { memory, served, usage, writer } = this.deps;
    const { started, prompted } = served.read(window.key);
    const scopes = visibleScopes(window.scope);
    const [opening, chosenIds] = await Promise.all([
      started ? '' : this.open(window),
      // A model is asked once in a session, since each question costs tokens and keeps the person waiting.
      prompted ? undefined : writer.chooseNotes(typed, scopes, CHOOSING_MS),
      typed && this.warmIndex(scopes),
    ]);
    if (!typed) return opening;
    if (!prompted) served.record(window.key, { prompted: true });
    const { text, items } = memory.snapshot((store) => {
      const close = closeToPrompt(store, window.scope, window.session, typed);
      const taskRecords = close.filter((item) => !isNote(item));
      const candidates = chosenIds ? [...notesWithIds(store, scopes, chosenIds), ...taskRecords] : close;
      return this.remind(window, PROMPT_HEADING, candidates, window.maxBytes - byteLength(opening) - 1);
    });
    usage.countRecalls(recallsIn(typed, items.filter(isNote)));
    return [opening, text].filter(Boolean).join('\n');
  }

  /** What a tool call's file, command or error brings up. */
  onStep(window: AgentWindow, step: Step): string {
    const { scope, session } = window;
    return this.deps.memory.snapshot((store) => {
      const triggered = triggeredBy(step, rankedNotes(store, visibleScopes(scope), hasTrigger));
      const similarWork = closeToFailure(store, scope, session, step.failure ?? '');
      return this.remind(window, STEP_HEADING, [...triggered, ...similarWork]).text;
    });
  }

  private warmIndex(scopes: Scope[]): Promise<void> {
    return warmNoteIndex(this.deps.memory.snapshot(({ catalog }) => catalog.scopeContents(scopes)));
  }

  private async prepare(
    window: Pick<AgentWindow, 'scope' | 'maxBytes' | 'readInstructions'> & { session?: string },
  ): Promise<Audience> {
    const { scope, session, maxBytes } = window;
    // What was typed in another agent a moment ago belongs in this session, idle gate or not.
    await this.deps.writer.learnLatest(scope.project);
    return {
      scope,
      session,
      maxBytes: Math.min(maxBytes, this.deps.budget * 4),
      isInstructed: window.readInstructions(),
    };
  }

  /** It reads and records without a pause, so that two hooks at once cannot both bring the same item. */
  private remind({ key }: AgentWindow, heading: string, candidates: Recalled[], room?: number): Reminder {
    const { served } = this.deps;
    const before = served.read(key);
    const reminder = reminderOf(
      heading,
      candidates.filter((item) => !hasCurrentWording(before, item)),
      room,
    );
    if (reminder.items.length > 0) served.record(key, {}, reminder.items);
    return reminder;
  }
}

/** A note may have been forgotten or moved since a model picked it. */
function notesWithIds({ catalog }: MemoryReader, scopes: Scope[], ids: string[]): Note[] {
  const contents = catalog.scopeContents(scopes);
  return ids.flatMap((id) => contents.flatMap(({ notes }) => notes.get(id) ?? []));
}
