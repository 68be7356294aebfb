import { rankAnswers } from '../../src/search/lexical/answers.js';
import { corpusOf } from '../../src/search/lexical/corpus.js';
import { findCandidates } from '../../src/search/lexical/findings.js';
import { readMessage, termWeightsOf } from '../../src/search/lexical/message-search.js';
import { passageOf } from '../../src/search/passage.js';
import { parseQuery } from '../../src/search/query.js';
import type { Hit } from '../../src/search/search.js';
import { CANDIDATES, type Pool, poolOf } from '../../src/search/vector/candidates.js';
import { textToEmbed } from '../../src/search/vector/query-text.js';
import { openDatabase } from '../../src/storage/database.js';
import { loadChecker as loadHistories, says } from '../histories.js';
import { loadChecker as loadSets } from '../recall/sets.js';
import { indexedDatabase, modelOn } from './lab.js';

type Shown = Pick<Hit, 'id' | 'text'>;

interface Asked {
  q: string;
  kind: 'chat' | 'work';
  /** A recall set, or a history. */
  set: string;
  project: string;
  /** How many messages answer it, where that is known. */
  evidence?: number;
  isRight(hit: Shown): boolean;
  /** Recall@10 for a chat, and for work whether one of five hits answers. */
  measure(hits: Shown[]): number;
}

export interface Question extends Asked {
  model: string;
  byWords: Shown[];
  /** None if the model cannot read it. */
  pool: Pool | undefined;
}

export const HITS = 10;

async function allAsked(): Promise<Asked[]> {
  const [histories, sets] = [await loadHistories(), await loadSets()];
  const work = histories.listHistories().flatMap((set) =>
    histories.readHistory(set).gold.questions.map(({ q, answer }): Asked => {
      const isRight = ({ text }: Shown): boolean => says(answer, text);
      return { q, kind: 'work', set, project: set, isRight, measure: (hits) => Number(hits.slice(0, 5).some(isRight)) };
    }),
  );
  const chat = sets.listSets().flatMap((set) =>
    sets.readSet(set).flatMap(({ questions }, nth) =>
      questions.map(({ q, evidence }): Asked => {
        const isRight = ({ id }: Shown): boolean => evidence.includes(id);
        const measure = (hits: Shown[]): number => hits.slice(0, HITS).filter(isRight).length / evidence.length;
        return { q, kind: 'chat', set, project: `${set}-${nth}`, evidence: evidence.length, isRight, measure };
      }),
    ),
  );
  return [...work, ...chat];
}

/** The questions of these sets and histories, or of all, each with what words and this model find for it. `every` thins out the chats. */
export async function questionsWith(model: string, only: string[], every = 1): Promise<Question[]> {
  const database = await indexedDatabase(model);
  const [db, embedder] = [openDatabase(database), modelOn('embedder', model, database)];
  const questions: Question[] = [];
  for (const [nth, asked] of (await allAsked()).entries()) {
    if (asked.kind === 'chat' && nth % every > 0) continue;
    if (only.length > 0 && !only.includes(asked.set) && !only.includes(asked.kind)) continue;
    const { q, project } = asked;
    const findings = findCandidates(corpusOf(db, { project }), parseQuery(q, Date.now()), HITS);
    const request = {
      q: textToEmbed(findings.query, findings.corpus),
      project,
      since: undefined,
      until: undefined,
      count: CANDIDATES.byMeaning,
    };
    const nearest = await embedder.call('nearest', request);
    const pool = nearest?.messages.length ? poolOf(findings, nearest, HITS) : undefined;
    const byWords = (pool?.lexical ?? rankAnswers(findings)).slice(0, HITS).flatMap(({ item }) => {
      const message = readMessage(findings.corpus, item);
      return message ? { id: message.id, text: passageOf(message.text, termWeightsOf(findings)).text } : [];
    });
    questions.push({ ...asked, model, byWords, pool });
  }
  await embedder.stop();
  return questions;
}
