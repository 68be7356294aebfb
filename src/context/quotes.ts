import type { MemoryReader } from '../notes/reader.js';
import { rarity } from '../search/lexical/bm25.js';
import { corpusOf } from '../search/lexical/corpus.js';
import { findCandidates } from '../search/lexical/findings.js';
import { rankCandidates, readMessage } from '../search/lexical/message-search.js';
import { snippet } from '../search/snippet.js';
import { isToolTurn, sessionOfTurn } from '../storage/search-index/keys.js';
import { findSession } from '../storage/sessions/sessions.js';
import { dayAt } from '../text/dates.js';
import { contentTerms } from '../text/search-terms.js';
import { oneLine } from '../text/strings.js';
import { unique } from '../util/collections.js';
import { sum } from '../util/numbers.js';
import { defuseTags } from './context-text.js';
import { type GoalRequest, subjectOf } from './goal.js';
import { forgottenSubjectIn, quotableIn } from './quotable.js';

const MAX_QUOTES = 3;
const MESSAGES_TRIED = 12;
const QUOTE_CHARS = 320;
/** A quote may begin in the middle of a forgotten statement, so the text around it is checked too. */
const CHECKED_CHARS = 2000;

/**
 * Half of a short goal and a falling share of a long one, but never common words alone. The unit is a word that
 * only one message has.
 */
const evidenceNeeded = (total: number): number => Math.max(0.65, Math.min(total / 2, 0.8 * Math.sqrt(total)));

/** Entries for a context: what people and agents said in the project's other sessions that matches a goal well. */
export function goalQuotes(store: MemoryReader, request: GoalRequest & { session?: string | undefined }): string[] {
  const { goal, scope, only, session } = request;
  const subject = subjectOf(goal);
  if (subject.length === 0 || scope.project === null || only === 'user') return [];
  const asking = session === undefined ? undefined : findSession(store.db, session)?.pk;
  const corpus = corpusOf(store.db, {
    project: scope.project,
    admits: (turn) => !isToolTurn(turn) && sessionOfTurn(turn) !== asking,
  });
  const query = { text: '', terms: new Map(subject.map((term) => [term, 1])), isSentence: false, askedAt: 0 };
  const findings = findCandidates(corpus, query, MESSAGES_TRIED);
  const weights = new Map(findings.matches.map(({ term, weight }) => [term, weight]));
  const unit = rarity(1, corpus.size);
  const isForgottenSubject = forgottenSubjectIn(store, scope);
  const matchesWell = (excerpt: string): boolean => {
    const shared = unique(contentTerms(excerpt)).filter((term) => weights.has(term));
    // An agent's "noted, I will use X" shares too little with the note to count as repeating it.
    if (isForgottenSubject(shared)) return false;
    const evidence = sum(shared, (term) => weights.get(term) ?? 0) / unit;
    return shared.length >= Math.min(2, subject.length) && evidence >= evidenceNeeded(findings.queryWeight / unit);
  };

  const isQuotable = quotableIn(store, scope);
  const quotes = new Map<string, string>();
  for (const { item } of rankCandidates(findings).slice(0, MESSAGES_TRIED)) {
    const message = readMessage(corpus, item);
    if (!message) continue;
    const excerpt = oneLine(snippet(message.text, weights, QUOTE_CHARS));
    const isGoal = message.text.length < 2 * goal.length + CHECKED_CHARS && oneLine(message.text) === oneLine(goal);
    const isNews = !quotes.has(excerpt) && !isGoal;
    if (!isNews || !matchesWell(excerpt)) continue;
    const surroundings = snippet(message.text, weights, CHECKED_CHARS);
    if (!isQuotable(message, excerpt) || !isQuotable(message, surroundings)) continue;
    quotes.set(excerpt, defuseTags(`- [${dayAt(message.timestamp)}] ${message.role}: "${excerpt}"`));
    if (quotes.size === MAX_QUOTES) break;
  }
  return [...quotes.values()];
}
