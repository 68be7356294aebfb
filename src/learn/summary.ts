import { callsIn, isOpen, todosOf } from '../ingest/calls.js';
import { forgottenUntil, resemblesAny, resemblesForgottenIn } from '../notes/forgotten.js';
import type { MemoryStore } from '../notes/store.js';
import { EXCERPT_LABELS, type SummaryLine, TASK_LABEL, writeSummary } from '../notes/summary-file.js';
import { lastEditingCalls, lastPlanningCalls, messageOpenings } from '../storage/messages/summary.js';
import type { Session } from '../storage/sessions/sessions.js';
import { maskPasted } from '../text/pasted.js';
import { sentencesOf } from '../text/sentences.js';
import { clip } from '../text/strings.js';
import { countShared, isDirective, termsOf } from '../text/words.js';
import { unique } from '../util/collections.js';
import { claimOf } from './compare/claim.js';
import { findStatements } from './extractors/rules/statements.js';
import { tasksOf } from './tasks.js';

const MESSAGES_AT_EACH_END = 20;
const MAX_FILES = 8;

function changedFiles(store: MemoryStore, session: Session): string[] {
  const paths = lastEditingCalls(store.db, session).flatMap((text) =>
    /^\[call (?:\w*edit|write|apply_patch)/i.test(text)
      ? [...text.matchAll(/^(?:file_path: |path: |\*\*\* (?:Add|Update) File: )(.+)$/gm)]
      : [],
  );
  return unique(paths.map(([, path = '']) => path.split(/[/\\]/).slice(-2).join('/'))).slice(0, MAX_FILES);
}

function openTodos(store: MemoryStore, session: Session): string[] {
  const todos =
    lastPlanningCalls(store.db, session)
      .map((text) => callsIn(text).map(todosOf).findLast(Boolean))
      .find(Boolean) ?? [];
  return todos.filter(isOpen).map(({ text }) => text);
}

/** The sentences of a text that pass `keep`, with "…" where code, pasted text or a sentence was left out. */
function excerpt(markdown: string, keep: (sentence: string) => boolean, max: number): string {
  const text = markdown.replace(/\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)/g, '$1').replaceAll('**', '');
  let result = '';
  let done = 0;
  for (const { start, end, ending } of sentencesOf(maskPasted(text))) {
    const sentenceEnd = end + (/^[.!?;。！？；]/.test(ending) ? ending.length : 0);
    if (!keep(text.slice(start, sentenceEnd))) continue;
    const hasGap = /\p{L}/u.test(text.slice(done, start));
    result += (result && hasGap ? ' … ' : ' ') + text.slice(start, sentenceEnd);
    done = sentenceEnd;
  }
  return clip(result, max);
}

/**
 * Writes where a session started and stopped, and its task records. The excerpts leave out lasting statements, and the
 * agent repeating them: notes hold those, and a summary must not keep alive what is later forgotten.
 */
export function summarize(store: MemoryStore, session: Session, tasks = tasksOf(store, session)): void {
  const first = messageOpenings(store.db, session, 'human', 'first', MESSAGES_AT_EACH_END);
  const last = messageOpenings(store.db, session, 'human', 'last', MESSAGES_AT_EACH_END);
  const statements = unique([...first, ...last])
    .flatMap(findStatements)
    .flatMap((finding) => (finding.kind === 'reject' ? [] : finding.quote));
  const subjects = new Set(statements.flatMap((quote) => [...claimOf(quote).core]));
  const isStatement = resemblesAny(statements);
  const isForgotten = resemblesForgottenIn(store.db, session.project);
  const mayQuote = (sentence: string): boolean =>
    !isDirective(sentence) &&
    !isStatement(sentence) &&
    !isForgotten(sentence) &&
    !forgottenUntil(store.catalog, session, sentence);

  const requestIn = (messages: string[]): string | undefined =>
    messages.map((text) => excerpt(text, mayQuote, 240)).find((request) => termsOf(request).size >= 2);
  const asked = requestIn(first);
  const lastAsked = requestIn(last);
  const [reply = ''] = messageOpenings(store.db, session, 'assistant', 'last', 1);
  const lines: SummaryLine[] = [
    { label: EXCERPT_LABELS.firstRequest, text: asked ?? '' },
    { label: EXCERPT_LABELS.lastRequest, text: lastAsked === asked ? '' : (lastAsked ?? '') },
    {
      label: EXCERPT_LABELS.lastReply,
      text: excerpt(reply, (sentence) => mayQuote(sentence) && countShared(claimOf(sentence).all, subjects) === 0, 320),
    },
    { label: EXCERPT_LABELS.todos, text: clip(openTodos(store, session).filter(mayQuote).join('; '), 320) },
    { label: EXCERPT_LABELS.files, text: changedFiles(store, session).join(', ') },
    ...tasks.map((text) => ({ label: TASK_LABEL, text })),
  ];
  writeSummary(
    store,
    session,
    lines.filter((line) => line.text),
  );
}
