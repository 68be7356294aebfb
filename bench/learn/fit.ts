// Fits the classifier behind suggestions, and scores each history with weights that were fitted to the others:
// tsx bench/learn/fit.ts [--write] [--without HISTORY]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { MAX_WAITING_SUGGESTIONS } from '../../src/dream/suggestions.js';
import { excerptsOf, MAX_TYPED_CHARS } from '../../src/learn/suggest/excerpts.js';
import { ExcerptRanker, type SaidExcerpt, type Weights } from '../../src/learn/suggest/rank.js';
import { type Database, openDatabase } from '../../src/storage/database.js';
import type { Message } from '../../src/storage/messages/types.js';
import { isAutomated } from '../../src/storage/sessions/scripted.js';
import { getSession, type Session } from '../../src/storage/sessions/sessions.js';
import { oneLine } from '../../src/text/strings.js';
import { groupBy } from '../../src/util/collections.js';
import { type History, says, withHistories } from '../histories.js';
import { type Example, fitLogistic } from './logistic.js';

/** A word gets a weight only if this many histories have it, so none is the name or the fact of one project. */
const HISTORIES_PER_WORD = 4;
const LEAST_WEIGHT = 0.03;
/** What an excerpt's label gets for stating a fact of the key, and for holding a sentence that the key quotes. */
const LABEL = { states: 0.6, quoted: 0.4 };

interface Labelled extends SaidExcerpt {
  facts: number[];
  isQuoted: boolean;
}

const typedIn = (db: Database, session: Session): Message[] =>
  db.all(
    "SELECT * FROM messages WHERE session = ? AND origin = 'human' AND NOT (copied OR rewound) AND length(text) <= ?",
    session.pk,
    MAX_TYPED_CHARS,
  );

function labelled(db: Database, { name, sessions, gold }: History): Labelled[] {
  const facts = gold.facts.filter(({ kind }) => kind !== 'lesson');
  const quotes = [...gold.facts.flatMap(({ evidence }) => evidence), ...gold.fine].map(({ quote }) => oneLine(quote));
  return sessions
    .map(({ session }) => getSession(db, `${name}.${session}`))
    .flatMap((session) =>
      typedIn(db, session)
        .filter((message) => !isAutomated(db, session, message))
        .flatMap(({ text }) => excerptsOf(text))
        .map((excerpt) => ({
          ...excerpt,
          session,
          facts: facts.flatMap(({ must }, at) => (says(must, excerpt.text) ? at : [])),
          isQuoted: quotes.some((quote) => oneLine(excerpt.text).includes(quote)),
        })),
    );
}

function examplesOf(items: Labelled[]): Example[] {
  const requests = new ExcerptRanker(items);
  return items.map((item) => ({
    features: requests.featuresOf(item),
    label: LABEL.states * Number(item.facts.length > 0) + LABEL.quoted * Number(item.isQuoted),
    // A long history has more of a say than a short one, but not in proportion.
    share: 1 / Math.sqrt(items.length),
  }));
}

/** The histories were gathered with one tool, whose makers' name would otherwise pass for a common word. */
const namesOwner = (name: string, repos: string[]): boolean =>
  /^word:.{5}/.test(name) && repos.some((repo) => `word:${repo.toLowerCase()}`.startsWith(name));

function fitTo(histories: { examples: Example[] }[], repos: string[]): Weights {
  const names = histories.flatMap(({ examples }) => [
    ...new Set(examples.flatMap(({ features }) => [...features.keys()])),
  ]);
  const common = [...groupBy(names, String)].flatMap(([name, all]) => (all.length >= HISTORIES_PER_WORD ? name : []));
  const weights = fitLogistic(
    histories.flatMap(({ examples }) => examples),
    common.filter((name) => !namesOwner(name, repos)).sort(),
  );
  return Object.fromEntries(
    Object.entries(weights).flatMap(([name, weight]) =>
      Math.abs(weight) < LEAST_WEIGHT ? [] : [[name, Number(weight.toFixed(2))]],
    ),
  );
}

async function offered(items: Labelled[], weights: Weights) {
  const requests = new ExcerptRanker(items);
  await requests.score(
    weights,
    async () => undefined,
    () => undefined,
  );
  const chosen = [...requests.worthOffering(new Set())].slice(0, MAX_WAITING_SUGGESTIONS);
  return {
    suggestions: chosen.length,
    sound: chosen.filter(({ facts, isQuoted }) => facts.length > 0 || isQuoted).length,
    facts: new Set(chosen.flatMap(({ facts }) => facts)).size,
  };
}

const { values } = parseArgs({ options: { write: { type: 'boolean' }, without: { type: 'string' } } });
const histories = await withHistories(async (all, home) => {
  const db = openDatabase(home.database);
  const read = all.map((history) => ({ name: history.name, repo: history.gold.repo, items: labelled(db, history) }));
  db.close();
  return read.map((history) => ({ ...history, examples: examplesOf(history.items) }));
});
const fitWithout = (name: string | undefined): Weights =>
  fitTo(
    histories.filter((history) => history.name !== name),
    histories.map(({ repo }) => repo),
  );

const rows = [];
for (const { name, items } of histories) rows.push({ leftOut: name, ...(await offered(items, fitWithout(name))) });
console.table(rows);

const source = `import type { Weights } from './rank.js';

/** Written by bench/learn/fit.ts. Its words are stems that most of the histories have, each on its own. */
export const LASTING_WEIGHTS: Weights = ${JSON.stringify(fitWithout(values.without), null, 2)};
`;
if (values.write) writeFileSync(new URL('../../src/learn/suggest/weights.ts', import.meta.url), source);
