import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { buildContext } from '../context/context.js';
import { Conversation } from '../llm/conversation.js';
import { ModelFailure } from '../llm/failure.js';
import type { Model } from '../llm/model.js';
import { prompt } from '../llm/prompt.js';
import type { MemoryStore } from '../notes/store.js';
import type { Session } from '../storage/sessions.js';
import { recentFiles } from './attachments.js';
import type { ApiMessage } from './conversation.js';
import { type Row, saidIn } from './observations.js';
import type { Secrets } from './record.js';
import { firstTokens, textTokens } from './tokens.js';
import { quoteUser } from './user-words.js';
import type { ShownItem } from './view.js';
import type { Window } from './window.js';

export const MAX_FAILURES = 3;
const MAX_SUMMARY_TOKENS = 8000;
const ATTACHMENT_TOKENS = 50_000;
/** Shares of the room, which leave some for each of the others. */
const SUMMARY_SHARE = 0.6;
const USER_SHARE = 0.25;
const CUT_NOTICE = '\n[The rest of the summary had no room.]';

export interface SummaryParts {
  store: MemoryStore;
  settings: Settings;
  model: Model;
  log: Logger;
}

/** The call that is being fitted. */
export interface Job {
  session: Session;
  window: Window;
  secrets: Secrets;
  /** The caller's model, whose cache the request for a summary can share. */
  model: string | undefined;
  signal: AbortSignal;
}

/** The cap and the breaker hold a request back, which is no failure of the model's. */
export const wasAsked = ({ kind }: ModelFailure): boolean => kind !== 'cap' && kind !== 'breaker';

export const withoutAnalysis = (text: string): string =>
  text.replace(/<analysis>[\s\S]*?(?:<\/analysis>|(?=<summary>)|$)/gi, '');

function summaryIn(text: string): string {
  // The scratch text may itself mention the tags.
  const answer = withoutAnalysis(text.replace(/^\s*<analysis>[\s\S]*?<\/analysis>/i, ''));
  const summary = (/<summary>([\s\S]*)<\/summary>/i.exec(answer)?.[1] ?? answer.replace(/<summary>/i, '')).trim();
  if (!summary) throw new ModelFailure('malformed', 'The model gave no summary.');
  return summary;
}

/** The model's summary of these messages, or undefined if it gave none. */
export async function askForSummary(
  { model, log }: SummaryParts,
  job: Job,
  messages: ApiMessage[],
  room: number,
): Promise<string | undefined> {
  if (!model.isOn) return undefined;
  const { state, request } = job.window;
  const anthropicPrefix = { model: job.model, system: request.system, tools: request.tools, messages };
  const call = { job: `session-${job.session.pk}`, purpose: 'summary', signal: job.signal } as const;
  const words = Math.floor(Math.min(MAX_SUMMARY_TOKENS, room * SUMMARY_SHARE) / 2);
  const question = `${prompt('summary', 'compaction')}\nKeep the summary under ${words} words.`;
  const reserve = request.window - job.window.usable;
  const maxTokens = Math.max(1024, Math.min(2 * MAX_SUMMARY_TOKENS, reserve - textTokens(question)));
  try {
    const summary = await new Conversation(model, call, { anthropicPrefix }).ask(question, maxTokens, summaryIn);
    state.failures = 0;
    return job.secrets.redact(summary);
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    if (wasAsked(error)) state.failures++;
    log.warn({ cause: error.message, failures: state.failures }, 'no summary was written, so the note stands in');
    return undefined;
  }
}

/** The summary, then the user's own words, the memory context and the recent files, within `room` tokens. */
export function summaryBody(
  { store, settings }: SummaryParts,
  { session, window, secrets }: Job,
  summary: string,
  { rows, staying, room }: { rows: Row[]; staying: ShownItem[]; room: number },
): string {
  const most = Math.floor(room * (1 - USER_SHARE));
  const parts = [
    textTokens(summary) <= most ? summary : firstTokens(summary, most - textTokens(CUT_NOTICE)) + CUT_NOTICE,
  ];
  let left = Math.min(ATTACHMENT_TOKENS, room - textTokens(parts[0] ?? ''));
  const attach = (text: string): void => {
    if (!text || textTokens(text) >= left) return;
    parts.push(text);
    left -= textTokens(text) + 1;
  };
  attach(
    quoteUser(saidIn(rows), Math.floor(Math.min(left, room * USER_SHARE, ATTACHMENT_TOKENS * USER_SHARE)) - 2).text,
  );
  const budget = Math.min(settings['context.budget'], Math.floor(left / 2));
  attach(buildContext(store, { scope: { project: session.project, subagent: session.subagent }, budget }).text);
  return [...parts, ...recentFiles(window, staying, secrets, left)].join('\n\n');
}
