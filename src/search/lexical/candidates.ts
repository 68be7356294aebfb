import { isDuring, type Period } from '../../text/periods.js';
import { DAY } from '../../util/time.js';
import type { Corpus } from './corpus.js';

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

const NEIGHBOURS = [-2, -1, 0, 1, 2];
const TURNS_PER_PERIOD = 100;

export const withNeighbours = (turns: number[]): number[] =>
  turns.flatMap((turn) => NEIGHBOURS.map((step) => turn + step));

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

/** Those of the turns that were said in one of the periods, in the order given. */
export function saidDuring({ db }: Corpus, turns: number[], periods: Period[]): number[] {
  const times: number[] = JSON.parse(
    db.value<string>(
      'SELECT json_group_array((SELECT saidAt FROM turns WHERE turn = value)) FROM json_each(?)',
      JSON.stringify(turns),
    ) ?? '[]',
  );
  return turns.filter((_, at) => isDuring(periods, times[at] ?? 0));
}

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
  return window ? rows.filter(({ saidAt }) => saidAt >= window.since && saidAt <= window.until) : rows;
}

export function lastYearOf({ db, scopes }: Corpus): number {
  const last = db.value<number>(
    'SELECT max((SELECT max(saidAt) FROM turns WHERE scope = value)) FROM json_each(?)',
    JSON.stringify(scopes),
  );
  return new Date(last ?? 0).getFullYear();
}
