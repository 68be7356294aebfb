import { withEveryDate } from './dates.js';
import { fold } from './fold.js';

/** In milliseconds since the epoch. `to` is exclusive. */
export interface Period {
  from: number;
  to: number;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const FULL_MONTH = `(?<month>${MONTHS.join('|')})`;
const MONTH = `(?<month>${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|sept)\\b\\.?`;
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?\\b';
const YEAR = '(?<year>(?:19|20)\\d\\d)(?!\\d)';

// The most exact forms come first. What one matches is removed before the next is tried.
const FORMS = [
  `(?<week>week of )?\\b${YEAR}[-/](?<month>\\d\\d?)(?:[-/](?<day>\\d\\d?))?(?!\\d)(?<weekAfter> 那周)?`,
  `\\b(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\.${YEAR}`,
  `(?:${YEAR}年)?(?<month>\\d\\d?)月(?:(?<day>\\d\\d?)[日号])?`,
  `\\b${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  `\\b${MONTH} ${DAY}(?:,? ?${YEAR})?`,
  `\\b${MONTH},? (?:of )?${YEAR}`,
  `\\b(?:in|during|of|early|late|mid|last|since)[ -]${FULL_MONTH}\\b`,
  `\\b(?:in|during|of) ${YEAR}`,
  `${YEAR}年`,
].map((source) => new RegExp(source, 'g'));

const YEARS_BACK = 3;

function periodOf(year: number, { month, day, week, weekAfter }: Record<string, string | undefined>): Period[] {
  const at = (months: number, days: number): number => new Date(year, months, days).getTime();
  if (!month) return [{ from: at(0, 1), to: at(12, 1) }];
  const index = /\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month));
  if (index < 0 || index > 11 || Number(day) > 31) return [];
  if (!day) return [{ from: at(index, 1), to: at(index + 1, 1) }];
  return [{ from: at(index, Number(day)), to: at(index, Number(day) + (week || weekAfter ? 7 : 1)) }];
}

/**
 * The days, weeks, months and years that a text names. Relative ones count from `now`. A date with no year
 * stands for that date in `lastYear` and in the years just before it.
 */
export function periodsIn(text: string, now: Date, lastYear: number): Period[] {
  const periods: Period[] = [];
  let rest = fold(withEveryDate(text, now));
  for (const form of FORMS) {
    for (const { groups = {} } of rest.matchAll(form)) {
      const years = groups.year ? [Number(groups.year)] : Array.from({ length: YEARS_BACK }, (_, n) => lastYear - n);
      periods.push(...years.flatMap((year) => periodOf(year, groups)));
    }
    rest = rest.replace(form, ' ');
  }
  return periods;
}

export const isDuring = (periods: Period[], time: number): boolean =>
  periods.some(({ from, to }) => time >= from && time < to);
