import { setTimeout as sleep } from 'node:timers/promises';
import type { Env } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import type { Chooser } from '../context/chooser.js';
import { closeToFailure, closeToPrompt, type Recalled } from '../context/close-matches.js';
import { rankedNotes } from '../context/ranking.js';
import { triggeredBy } from '../context/triggers.js';
import type { Usage } from '../context/usage.js';
import { STEP_HEADING } from '../ingest/formats/content.js';
import type { IngestParts } from '../ingest/ingest.js';
import { splitUserText } from '../ingest/origin.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import { taskRecords } from '../notes/task-records.js';
import { isNote } from '../search/lexical/memory-search.js';
import type { Served } from '../storage/served.js';
import { byteLength } from '../text/strings.js';
import { explain } from '../util/errors.js';
import type { AgentAdapter } from './adapters/adapter.js';
import { adapterFor } from './adapters/index.js';
import { type Reader, resumedContext, startingContext } from './injection.js';
import { heldByInstructions } from './instructions.js';
import type { Intake } from './intake.js';
import { type Reminder, reminderOf } from './reminder.js';
import { holds, readServed, recordServed } from './served-record.js';
import { stepOf, type ToolCall } from './tool-steps.js';
import type { TranscriptWatcher } from './transcript-watcher.js';

export interface AgentParts extends IngestParts {
  settings: Settings;
  env: Env;
  extractor: ExtractionScheduler;
  chooser: Chooser;
  intake: Intake;
  transcriptWatcher: TranscriptWatcher;
  usage: Usage;
}

export interface HookEvent {
  agent: string;
  event: string;
  cwd: string;
  session?: string | undefined;
  subagent?: string | undefined;
  subagentId?: string | undefined;
  prompt?: string | undefined;
  source?: string | undefined;
  tool?: ToolCall | undefined;
}

/** An event, with the conversation that it belongs to. */
interface Moment extends HookEvent {
  adapter: AgentAdapter;
  session: string;
  scope: Scope;
  /** Under which name what it is served is recorded. A sub-agent has a window of its own. */
  window: string;
}

const PROMPT_HEADING = 'Recalled for this request; it may be out of date.';
/** Among how many of the latest task records the context's hand-off is looked for. */
const LATEST_RECORDS = 30;
/** How long a hook is kept waiting for work that then goes on without it. */
const PATIENCE_MS = 600;
/** The hook gives up at 1,750 ms from its own start. */
const CHOOSING_MS = 1200;

/** Work that a full disk stops is done later, and the hook gets its answer all the same. */
async function briefly(work: Promise<unknown>): Promise<void> {
  const waiting = new AbortController();
  const done = work.catch((error: unknown) => {
    if (explain(error).code !== 'storage_failed') throw error;
  });
  await Promise.race([done, sleep(PATIENCE_MS, undefined, waiting)]).finally(() => waiting.abort());
}

/** Reads what agents have written but not yet handed over. */
export async function catchUp({ intake, transcriptWatcher }: AgentParts): Promise<void> {
  await intake.drainSpool();
  await transcriptWatcher.flush();
}

const record = ({ db, clock }: AgentParts, { window }: Moment, change: Partial<Served>, given: Recalled[] = []): void =>
  recordServed(db, window, change, given, clock());

/** Brings memory up to date for a session that is about to start, and says who its context is for. */
export async function prepareStart(
  parts: AgentParts,
  { agent, cwd, session }: Partial<HookEvent> & { agent: string },
  scope: Scope,
): Promise<Reader> {
  // What was typed in another agent a moment ago belongs in this session, idle gate or not.
  await briefly(catchUp(parts).then(() => parts.extractor.extractFreely(({ project }) => project === scope.project)));
  const isInstructed = cwd === undefined ? undefined : heldByInstructions(adapterFor(agent), cwd, parts.env);
  return { agent, scope, session, budget: parts.settings['context.budget'], isInstructed };
}

/** The opening context, or what has changed in it if the session still has one. */
async function opening(parts: AgentParts, moment: Moment): Promise<string> {
  const { store } = parts;
  const { adapter, scope } = moment;
  const reader = await prepareStart(parts, moment, scope);
  parts.usage.noteRead(scope.project);
  const served = readServed(parts.db, moment.window);
  const { text, included, isWhole } =
    served.held && adapter.context.survivesResume
      ? resumedContext(store, reader, served)
      : { ...startingContext(store, reader), isWhole: false };
  const handOffs = taskRecords(store, scope.project)
    .slice(-LATEST_RECORDS)
    .filter(({ title }) => text.includes(title));
  // What its instruction files hold counts as served, so that no reminder brings it either.
  const instructed = reader.isInstructed ? store.catalog.notes(visibleScopes(scope)).filter(reader.isInstructed) : [];
  const notes = [...included.flatMap((id) => store.catalog.note(id) ?? []), ...instructed];
  // A note that was replaced is accounted for now, and must not be followed up at each resume.
  const kept = Object.entries(served.held ?? {}).filter(([id]) => id.startsWith('task-') || store.catalog.note(id));
  record(parts, moment, { started: true, held: isWhole ? {} : Object.fromEntries(kept) }, [...notes, ...handOffs]);
  return text;
}

/** It reads and records without a pause, so that two hooks at once cannot both bring the same item. */
function remind(parts: AgentParts, moment: Moment, heading: string, candidates: Recalled[], room?: number): Reminder {
  const served = readServed(parts.db, moment.window);
  const reminder = reminderOf(
    heading,
    candidates.filter((item) => !holds(served, item)),
    room,
  );
  if (reminder.items.length > 0) record(parts, moment, {}, reminder.items);
  return reminder;
}

async function onStart(parts: AgentParts, moment: Moment): Promise<string> {
  const isResumed = moment.source === 'resume';
  if (!isResumed && readServed(parts.db, moment.window).held) record(parts, moment, { held: null });
  if (moment.adapter.context.servedAt === 'start' || moment.subagent) return opening(parts, moment);
  record(parts, moment, { started: false });
  return '';
}

async function onPrompt(parts: AgentParts, moment: Moment): Promise<string> {
  const { store } = parts;
  const { adapter, scope, session, subagent } = moment;
  const { started, prompted } = readServed(parts.db, moment.window);
  // No person typed a sub-agent's prompt. It stands in for the start, where the agent has no event for that.
  if (subagent) return started || adapter.events.includes('SubagentStart') ? '' : opening(parts, moment);
  const typed = splitUserText(moment.prompt ?? '')
    .flatMap(({ origin, text }) => (origin === 'human' ? text : []))
    .join('\n');
  const [context, chosen] = await Promise.all([
    started ? '' : opening(parts, moment),
    // A model is asked once in a session, since each question costs tokens and keeps the person waiting.
    prompted ? undefined : parts.chooser.choose(typed, () => store.catalog.notes(visibleScopes(scope)), CHOOSING_MS),
  ]);
  if (!typed) return context;
  if (!prompted) record(parts, moment, { prompted: true });
  const close = closeToPrompt(store, scope, session, typed);
  const candidates = chosen ? [...chosen, ...close.filter((item) => !isNote(item))] : close;
  const room = adapter.context.maxBytes - byteLength(context) - 1;
  const { text, items } = remind(parts, moment, PROMPT_HEADING, candidates, room);
  parts.usage.noteRecall(typed, items.filter(isNote));
  return [context, text].filter(Boolean).join('\n');
}

function onTool(parts: AgentParts, moment: Moment): string {
  const { store } = parts;
  const { adapter, tool, cwd, event, scope, session } = moment;
  if (!tool) return '';
  const step = stepOf(adapter, tool, cwd, event.endsWith('Failure'));
  return remind(parts, moment, STEP_HEADING, [
    ...triggeredBy(step, rankedNotes(store, visibleScopes(scope))),
    ...closeToFailure(store, scope, session, step.failure ?? ''),
  ]).text;
}

function onCompaction(parts: AgentParts, moment: Moment): void {
  const { compaction } = moment.adapter.context;
  if (compaction === 'drops it') record(parts, moment, { held: null, started: false });
  if (compaction === 'keeps it') record(parts, moment, { held: null });
}

/** By the event's name in small letters, since agents differ in its case. */
const HANDLERS = new Map<string, (parts: AgentParts, moment: Moment) => string | Promise<string>>([
  ['sessionstart', onStart],
  ['subagentstart', onStart],
  ['userpromptsubmit', onPrompt],
  ['beforeagent', onPrompt],
  ['posttooluse', onTool],
  ['posttoolusefailure', onTool],
  ['aftertool', onTool],
]);

function momentOf(parts: AgentParts, event: HookEvent): Moment {
  const { agent, cwd, subagent, subagentId, session = `${agent} in ${cwd}` } = event;
  const isSubagent = subagent !== undefined || event.event === 'SubagentStart';
  return {
    ...event,
    session,
    adapter: adapterFor(agent),
    scope: { project: parts.projects.find({ cwd }), subagent: subagent ?? null },
    window: isSubagent ? `${session} ${subagentId ?? subagent}` : session,
  };
}

/** Returns the text to inject, which is empty for most events. */
export async function onHookEvent(parts: AgentParts, event: HookEvent): Promise<string> {
  const name = event.event.toLowerCase();
  if (name === 'sessionstart') parts.transcriptWatcher.sync();
  const moment = parts.intake.isExcluded({ cwd: event.cwd }) ? undefined : momentOf(parts, event);
  const handler = HANDLERS.get(name);
  if (moment && handler) return handler(parts, moment);
  if (moment && name === 'precompact') onCompaction(parts, moment);
  await briefly(parts.intake.drainSpool());
  return '';
}
