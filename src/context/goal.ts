import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import { rarity } from '../search/lexical/bm25.js';
import { noteIndexes } from '../search/lexical/memory-index.js';
import { byScore, matchTerms } from '../search/lexical/memory-search.js';
import { parseQuery, termWeightOf } from '../search/query.js';
import { inSimplified } from '../text/fold.js';
import { contentTerms } from '../text/search-terms.js';
import { sum } from '../util/numbers.js';

export interface GoalRequest {
  goal: string;
  scope: Scope;
  only?: 'project' | 'user' | undefined;
  /** The notes that a model has picked for the goal, which stand in for the lexical ranking. */
  chosen?: Note[] | undefined;
}

/** Words that fit any task, and so point to no memory. */
const EVERYDAY = new Set(
  contentTerms(
    inSimplified(`hi hello hey thanks thank pls sure good great fine nice sorry morning now today again next first last
    go ahead continue proceed start stop finish try let want need like help look see check find show explain know think
    fix add make get set put take keep use run write change update create remove implement improve work broken wrong right
    new old bug issue problem task code file project stuff bit little quick always never instead without well
    thing something anything everything way one other more only before after say tell give
    你好 谢谢 好的 继续 开始 帮忙 一下 看看 修复 修改 添加 实现 问题 代码 文件 项目 可以 需要 现在 今天 使用 如何 不要`),
  ),
);

/** The terms that say what a goal is about. */
export const subjectOf = (goal: string): string[] =>
  [...parseQuery(goal).terms.keys()].filter(
    (term) => term.length > 1 && termWeightOf(term) === 1 && !EVERYDAY.has(term),
  );

/** One rare word is enough for a short goal. A long one shares a word or two with anything, by chance. */
const evidenceNeeded = (terms: number): number => 0.32 * Math.sqrt(terms);
const SHARE_OF_BEST = 0.4;

/** The notes that match a goal well, best first. */
export function goalMatches(store: MemoryReader, { goal, scope, only, chosen }: GoalRequest): Note[] {
  if (chosen) return chosen;
  const subject = subjectOf(goal);
  if (subject.length === 0) return [];
  const indexes = noteIndexes(store.catalog.scopeContents(visibleScopes(scope, only)));
  const { matched, count, rarityOf } = matchTerms(indexes, subject);
  // 1 for a word that only one note has, and near 0 for one that all have.
  const distinctiveness = (term: string): number => Math.sqrt(rarityOf(term) / rarity(1, count));
  const ranked = matched
    .map(({ item, strengths }) => ({
      item,
      score: sum(strengths, ([term, value]) => distinctiveness(term) * Math.sqrt(value)),
    }))
    .sort(byScore);
  const floor = Math.max(evidenceNeeded(subject.length), (ranked[0]?.score ?? 0) * SHARE_OF_BEST);
  return ranked.filter(({ score }) => score >= floor).map(({ item }) => item);
}
