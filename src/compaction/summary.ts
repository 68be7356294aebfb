import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { buildContext } from '../context/context.js';
import { Conversation } from '../llm/conversation.js';
import { ModelFailure } from '../llm/failure.js';
import { loadPrompt } from '../llm/load-prompt.js';
import type { Model } from '../llm/model.js';
import type { MemoryStore } from '../notes/store.js';
import type { ApiMessage } from './conversation.js';
import type { FitCall } from './fit-call.js';
import { quoteUser } from './quote-user.js';
import { recentFiles } from './recent-files.js';
import { estimateTextTokens, truncateToTokens } from './tokens.js';
import { type TranscriptRow, userMessagesIn } from './transcript-rows.js';
import type { CallerMessage } from './view.js';

/** After this many failures in a row, a session stops asking the model. */
export const MAX_FAILURES = 3;
const MAX_SUMMARY_TOKENS = 8000;
const ATTACHMENT_TOKENS = 50_000;
/** The shares of the room for the summary itself and for the user's own words. */
const SUMMARY_SHARE = 0.6;
const USER_SHARE = 0.25;
const CUT_NOTICE = '\n[The rest of the summary had no room.]';

export interface SummaryDependencies {
  store: MemoryStore;
  settings: Settings;
  model: Model;
  log: Logger;
}

/** False if the daily cap or the breaker held the request back, which does not count as a failure. */
export const reachedModel = ({ kind }: ModelFailure): boolean => kind !== 'cap' && kind !== 'breaker';

export const withoutAnalysis = (text: string): string =>
  text.replace(/<analysis>[\s\S]*?(?:<\/analysis>|(?=<summary>)|$)/gi, '');

function summaryIn(text: string): string {
  // The analysis may itself mention the tags.
  const answer = withoutAnalysis(text.replace(/^\s*<analysis>[\s\S]*?<\/analysis>/i, ''));
  const summary = (/<summary>([\s\S]*)<\/summary>/i.exec(answer)?.[1] ?? answer.replace(/<summary>/i, '')).trim();
  if (!summary) throw new ModelFailure('malformed', 'The model gave no summary.');
  return summary;
}

/** The model's summary of these messages, or undefined if it gave none. */
export async function askForSummary(
  { model, log }: SummaryDependencies,
  call: FitCall,
  messages: ApiMessage[],
  room: number,
): Promise<string | undefined> {
  if (!model.isOn) return undefined;
  const { state, request } = call.window;
  const anthropicPrefix = { model: call.model, system: request.system, tools: request.tools, messages };
  const modelCall = { job: `session-${call.session.pk}`, purpose: 'summary', signal: call.signal } as const;
  const words = Math.floor(Math.min(MAX_SUMMARY_TOKENS, room * SUMMARY_SHARE) / 2);
  const question = `${loadPrompt('summary', 'compaction')}\nKeep the summary under ${words} words.`;
  const reserve = request.window - call.window.usable;
  const maxTokens = Math.max(1024, Math.min(2 * MAX_SUMMARY_TOKENS, reserve - estimateTextTokens(question)));
  try {
    const summary = await new Conversation(model, modelCall, { anthropicPrefix }).ask(question, maxTokens, summaryIn);
    state.failures = 0;
    return call.secrets.redact(summary);
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    if (reachedModel(error)) state.failures++;
    log.warn(
      { cause: error.message, failures: state.failures },
      'no summary was written, so the session note stands in',
    );
    return undefined;
  }
}

/** The summary, then the user's own words, the memory context and the recent files, within `room` tokens. */
export function summaryBody(
  { store, settings }: SummaryDependencies,
  { session, window, secrets }: FitCall,
  summary: string,
  { rows, staying, room }: { rows: TranscriptRow[]; staying: CallerMessage[]; room: number },
): string {
  const maxTokens = Math.floor(room * (1 - USER_SHARE));
  const fitted =
    estimateTextTokens(summary) <= maxTokens
      ? summary
      : truncateToTokens(summary, maxTokens - estimateTextTokens(CUT_NOTICE)) + CUT_NOTICE;
  const parts = [fitted];
  let left = Math.min(ATTACHMENT_TOKENS, room - estimateTextTokens(fitted));
  const attach = (text: string): void => {
    if (!text || estimateTextTokens(text) >= left) return;
    parts.push(text);
    left -= estimateTextTokens(text) + 1;
  };
  const userTokens = Math.floor(Math.min(left, room * USER_SHARE, ATTACHMENT_TOKENS * USER_SHARE)) - 2;
  attach(quoteUser(userMessagesIn(rows), userTokens).text);
  const budget = Math.min(settings['context.budget'], Math.floor(left / 2));
  attach(buildContext(store, { scope: { project: session.project, subagent: session.subagent }, budget }).text);
  return [...parts, ...recentFiles(window, staying, secrets, left)].join('\n\n');
}
