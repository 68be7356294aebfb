import { firstTurn, isToolTurn, lastTurn, positionOf, sessionOfTurn } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { isDuring } from '../../text/periods.js';
import { hasTrait, type Trait } from '../../text/traits.js';
import { unique } from '../../util/collections.js';
import { most, sum } from '../../util/numbers.js';
import { DAY } from '../../util/time.js';
import type { Findings } from './findings.js';

/** How many turns away, and how much less with each turn, a term still counts. */
const NEARBY = { turns: 8, fading: 0.85 };
/** People often tell of an event a few days after it. */
const REPORT_DELAY = 5 * DAY;
const ASKS_WHEN =
  /\b(?:when|how long|(?:what|which) (?:date|day|time|month|year)|how many (?:days|weeks|months|years))\b|什么时候|何时|时间|多久/i;
const ASKS_NAME = /\b(?:where|which|who|name[sd]?)\b/i;

/** Keeps a bare "ok", or a log of megabytes, from winning by its length alone. */
const bounded = (logRatio: number): number => Math.min(1, Math.max(0, logRatio));

/** How the query's terms stand in and around one turn. */
function termsAround({ matches }: Findings, turn: number) {
  const found = { share: 0, nearby: 0, before: 0 };
  for (const { share, weight, postings } of matches) {
    let nearby = 0;
    let before = 0;
    for (let at = postings.indexFrom(turn - NEARBY.turns); postings.turnAt(at) <= turn + NEARBY.turns; at++) {
      const step = postings.turnAt(at) - turn;
      const faded = NEARBY.fading ** Math.abs(step);
      nearby = Math.max(nearby, postings.scoreAt(at) * faded);
      if (step <= 0) before = weight * faded;
      if (step === 0) found.share += share;
    }
    found.nearby += nearby;
    found.before += before;
  }
  return found;
}

/** How much each candidate's session talks about the query's terms, as a share of the session that does most. */
function sessionScores({ matches, candidates }: Findings): Map<number, number> {
  const sessions = unique(candidates.map(({ turn }) => sessionOfTurn(turn)));
  const scores = sessions.map((session) =>
    sum(matches, ({ weight, postings }) => {
      const turns = postings.indexFrom(lastTurn(session, true)) - postings.indexFrom(firstTurn(session, false));
      return (weight * turns) / (turns + 1.5);
    }),
  );
  const top = most(scores, (score) => score) || 1;
  return new Map(sessions.map((session, at) => [session, (scores[at] ?? 0) / top]));
}

/** Returns the function that measures a candidate. Each signal runs from 0 to about 1, and is weighted in weights.ts. */
export function signalsFor(findings: Findings) {
  const { corpus, query, matches, scores, periods, namedSpeakers, candidates } = findings;
  const byTurn = new Map(candidates.map((candidate) => [candidate.turn, candidate]));
  const sessions = sessionScores(findings);
  const allShares = sum(matches, ({ share }) => share) || 1;
  const top = scores.top || 1;
  const asksWhen = ASKS_WHEN.test(query.text);
  const asksName = ASKS_NAME.test(query.text);

  return ({ turn, saidAt, speaker, byPerson, length, traits }: Turn) => {
    const has = (trait: Trait): number => Number(hasTrait(traits, trait));
    const otherSpeakerAt = (step: number): Turn | undefined => {
      const other = byTurn.get(turn + step);
      return other?.speaker === speaker && other.byPerson === byPerson ? undefined : other;
    };
    const previous = otherSpeakerAt(-1);
    const next = otherSpeakerAt(1);
    const terms = termsAround(findings, turn);
    const relativeLength = Math.log((1 + length) / (1 + corpus.averageLength));
    return {
      // Its BM25, and the share of the query's terms that it holds.
      match: Math.sqrt(scores.of(turn)),
      coverage: terms.share / allShares,
      // The terms on either side of it, and in the turns that lead up to it.
      nearby: terms.nearby / top,
      leadUp: terms.before / top,
      // It answers a matching question, or the reply to it matches.
      answersMatch: previous && hasTrait(previous.traits, 'endsAsking') ? scores.of(turn - 1) : 0,
      replyMatches: next && !hasTrait(next.traits, 'aboutSelf') ? scores.of(turn + 1) : 0,
      sessionBest: scores.ofSession(turn),
      sessionTopic: sessions.get(sessionOfTurn(turn)) ?? 0,
      namedSpeaker: Number(namedSpeakers.includes(speaker)),
      // It was said in, or soon after, a time that the query names.
      inPeriod: Number(isDuring(periods, saidAt)),
      afterPeriod: most(periods, ({ to }) => (saidAt >= to ? Math.exp((to - saidAt) / REPORT_DELAY) : 0)),
      byPerson: Number(byPerson),
      early: isToolTurn(turn) ? 0 : 1 / (1 + positionOf(turn) / 4),
      longer: bounded(relativeLength),
      shorter: bounded(-relativeLength),
      // It is in the first person, or worded as a standing instruction.
      aboutSelf: has('aboutSelf'),
      instructs: has('instructs'),
      tellsWhen: asksWhen ? has('tellsTime') : 0,
      tellsName: asksName ? has('hasName') : 0,
    };
  };
}

export type Signals = ReturnType<ReturnType<typeof signalsFor>>;
