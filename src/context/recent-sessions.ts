import { resemblesForgottenIn } from '../notes/forgotten.js';
import type { Scope } from '../notes/layout.js';
import type { MemoryReader } from '../notes/reader.js';
import { EXCERPT_LABELS, readSummary, type SummaryLine, TASK_LABEL } from '../notes/summary-file.js';
import { showableIn, taskRecordId, withoutReferences } from '../notes/task-records.js';
import { latestSummarizedSessions } from '../storage/sessions/context.js';
import { dayAt } from '../text/dates.js';
import { clip } from '../text/strings.js';
import { defuseTags } from './context-text.js';
import type { ServedItem } from './served.js';

/** Some of the latest sessions have nothing to tell. */
const SPARE_SESSIONS = 20;
const REQUEST_LABELS: string[] = [EXCERPT_LABELS.firstRequest, EXCERPT_LABELS.lastRequest];

export interface RecentSession {
  /** Its entry in a context. */
  entry: string;
  /** The task record that the entry gives, if any. */
  task: ServedItem | undefined;
}

interface RecentRequest {
  scope: Scope;
  only?: 'project' | 'user' | undefined;
  recent?: number | undefined;
  session?: string | undefined;
}

/** Where the latest sessions of a scope stopped, latest first. */
export function recentSessions(store: MemoryReader, { scope, only, recent, session }: RecentRequest): RecentSession[] {
  if (!recent || (only === 'user' && scope.project !== null)) return [];
  const isForgotten = resemblesForgottenIn(store.db, scope.project);
  const found: RecentSession[] = [];
  for (const past of latestSummarizedSessions(store.db, scope, session ?? null, recent + SPARE_SESSIONS)) {
    const summary = readSummary(store, past);
    const lastTask = summary.findLast(({ label }) => label === TASK_LABEL)?.text;
    const task = lastTask && showableIn(store.db, scope.project)(lastTask) ? lastTask : undefined;
    const excerpts = summary.filter(({ label, text }) => label !== TASK_LABEL && !isForgotten(text));
    if (!task && !excerpts.some(({ label }) => REQUEST_LABELS.includes(label))) continue;

    // The last task record tells better than any excerpt where the work stands.
    const lines = task ? [taskLine(task), ...excerpts.filter(({ label }) => label === EXCERPT_LABELS.todos)] : excerpts;
    const agent = past.agent ? `${clip(past.agent, 40)} ` : '';
    const title = `- [${dayAt(past.lastSaidAt ?? past.createdAt)}] ${agent}session`;
    found.push({
      entry: defuseTags([title, ...lines.map(({ label, text }) => `  ${label}: ${text}`)].join('\n')),
      task: task ? { id: taskRecordId(past.id, task), body: task } : undefined,
    });
    if (found.length === recent) break;
  }
  return found;
}

const taskLine = (task: string): SummaryLine => ({
  label: 'Last task',
  text: withoutReferences(task).replaceAll('\n', '\n  '),
});
