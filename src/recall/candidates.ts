import { DAY } from '../base/time.js';
import type { Period } from '../text/periods.js';
import { isToolTurn } from '../text/turn-key.js';
import type { Corpus } from './corpus.js';
import { best } from './numbers.js';
import type { Scores } from './scores.js';

/** What the index knows of a message. */
export interface Turn {
  turn: number;
  message: number;
  saidAt: number;
  speaker: string;
  byPerson: 0 | 1;
  length: number;
  traits: number;
}

const SESSION_SHARE = 0.5;
const TOOL_SHARE = 0.5;
const NEIGHBOURS = [-2, -1, 0, 1, 2];
const TURNS_PER_PERIOD = 100;

/** The messages that match best, helped by the best match of their session. */
export function bestMatches(scores: Scores, count: number): number[] {
  return best(
    scores.turns,
    count,
    ({ turn, session, score }) =>
      (score / scores.top + SESSION_SHARE * scores.bestIn(session)) * (isToolTurn(turn) ? TOOL_SHARE : 1),
  ).map(({ turn }) => turn);
}

export const withNeighbours = (turns: number[]): number[] =>
  turns.flatMap((turn) => (isToolTurn(turn) ? turn : NEIGHBOURS.map((step) => turn + step)));

/** What people said in these periods or on the day after, which may share no word with the query. */
export const turnsDuring = ({ db, scopes }: Corpus, periods: Period[]): number[] =>
  periods
    .flatMap(({ from, to }) =>
      db.all<{ turn: number }>(
        `SELECT turn FROM turns WHERE scope IN (SELECT value FROM json_each(?))
         AND saidAt >= ? AND saidAt < ? AND byPerson LIMIT ?`,
        ...[JSON.stringify(scopes), from, to + DAY, TURNS_PER_PERIOD],
      ),
    )
    .map(({ turn }) => turn);

/** Those of the turns that exist and were said within the corpus's window. */
export function readTurns({ db, window }: Corpus, turns: number[]): Turn[] {
  const rows: Turn[] = JSON.parse(
    db.value<string>(
      `SELECT json_group_array(json_object('turn', turn, 'message', message, 'saidAt', saidAt, 'speaker', speaker,
         'byPerson', byPerson, 'length', length, 'traits', traits))
       FROM turns WHERE turn IN (SELECT value FROM json_each(?))`,
      JSON.stringify(turns),
    ) ?? '[]',
  );
  return window ? rows.filter(({ saidAt }) => saidAt >= window[0] && saidAt <= window[1]) : rows;
}

export function lastYearOf({ db, scopes }: Corpus): number {
  const last = db.value<number>(
    'SELECT max((SELECT max(saidAt) FROM turns WHERE scope = value)) FROM json_each(?)',
    JSON.stringify(scopes),
  );
  return new Date(last ?? 0).getFullYear();
}
