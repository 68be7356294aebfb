import { fold } from './fold.js';
import { anyOf } from './strings.js';

// Days are those of this machine's time zone, which is the person's.
const two = (value: number): string => String(value).padStart(2, '0');
export const dayOf = (date: Date): string => `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
/** The day of an ISO time, as the person saw it. */
export const dayAt = (time: string): string => dayOf(new Date(time));
const monthOf = (date: Date): string => dayOf(date).slice(0, 7);
const addDays = (from: Date, days: number): Date =>
  new Date(from.getFullYear(), from.getMonth(), from.getDate() + days);
const monthEnd = (from: Date, months: number): Date => new Date(from.getFullYear(), from.getMonth() + months + 1, 0);

function dayInMonth(from: Date, months: number, day: number): Date {
  const end = monthEnd(from, months);
  return new Date(end.getFullYear(), end.getMonth(), Math.min(day, end.getDate()));
}

/** Weeks start on Monday, which is weekday 0. */
const dayInWeek = (from: Date, weeks: number, weekday: number): Date =>
  addDays(from, weeks * 7 + weekday - ((from.getDay() + 6) % 7));

function comingWeekday(from: Date, weekday: number): Date {
  const inThisWeek = dayInWeek(from, 0, weekday);
  return dayOf(inThisWeek) >= dayOf(from) ? inThisWeek : addDays(inThisWeek, 7);
}

function add(from: Date, count: number, unit: string): Date {
  if (/day|天|日/.test(unit)) return addDays(from, count);
  if (/week|周|星期|礼拜/.test(unit)) return addDays(from, count * 7);
  return dayInMonth(from, /year|年/.test(unit) ? count * 12 : count, from.getDate());
}

const NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen'.split(' ');
const DIGITS = '零一二三四五六七八九';

function numberOf(text: string): number {
  if (/^\d/.test(text)) return Number.parseInt(text, 10);
  if (/couple|两/.test(text)) return 2;
  if (/^[a-z]/.test(text)) return Math.max(1, NUMBERS.indexOf(text));
  const [tens = '', ones] = text.split('十');
  return ones === undefined ? DIGITS.indexOf(tens) : (DIGITS.indexOf(tens) || 1) * 10 + DIGITS.indexOf(ones);
}

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const weekdayOf = (name: string): number =>
  /^[a-z]/.test(name) ? WEEKDAYS.indexOf(name) : Math.min(6, '一二三四五六日天'.indexOf(name));

/** How many weeks, months or years a word such as "next" moves from the present one. */
function stepOf(word: string): number {
  if (word === '下下') return 2;
  if (/next|下|明/.test(word)) return 1;
  return /last|上|去/.test(word) ? -1 : 0;
}

const DAY_WORDS: Record<string, number> = {
  'the day after tomorrow': 2,
  'day after tomorrow': 2,
  'the day before yesterday': -2,
  tomorrow: 1,
  tmrw: 1,
  yesterday: -1,
  today: 0,
  tonight: 0,
};
const CHINESE_DAY_WORDS: Record<string, number> = { 大后天: 3, 后天: 2, 明天: 1, 今天: 0, 昨天: -1, 前天: -2 };

const COUNT = `(\\d{1,3}|an?|a couple(?: of)?|${NUMBERS.join('|')})`;
const UNIT = '(day|week|month|year)s?';
const WEEKDAY = `(${WEEKDAYS.join('|')})`;
const CHINESE_COUNT = '(\\d{1,3}|[一二三]?十[一二三四五六七八九]?|[一二两三四五六七八九])';
const CHINESE_WEEK = '(?:周|星期|礼拜)';

type Groups = [string, string, string];
/** A phrase, and what replaces it. A leading "on " is dropped where the sentence already has a preposition. */
type Phrase = [source: string, resolve: (said: Date, groups: Groups) => string];

const on = (date: Date): string => `on ${dayOf(date)}`;

// Longer phrases stand before the shorter ones that they contain.
const PHRASES: Phrase[] = [
  [
    `\\b(?:in )?${COUNT} ${UNIT} from (now|today|tomorrow)\\b`,
    (said, [n, unit, from]) => on(add(addDays(said, DAY_WORDS[from] ?? 0), numberOf(n), unit)),
  ],
  [`\\bin ${COUNT} ${UNIT}(?:'? time)?\\b`, (said, [n, unit]) => on(add(said, numberOf(n), unit))],
  [`\\bfor the next ${COUNT} ${UNIT}\\b`, (said, [n, unit]) => `until ${dayOf(add(said, numberOf(n), unit))}`],
  ['\\bin a fortnight\\b', (said) => on(addDays(said, 14))],
  [`\\b${COUNT} (day|week)s? ago\\b`, (said, [n, unit]) => on(add(said, -numberOf(n), unit))],
  [`\\b${COUNT} (month|year)s? ago\\b`, (said, [n, unit]) => `in ${monthOf(add(said, -numberOf(n), unit))}`],
  [
    `\\b${WEEKDAY} (?:of )?(next|this|last) week\\b`,
    (said, [day, step]) => on(dayInWeek(said, stepOf(step), weekdayOf(day))),
  ],
  [
    `\\b(next|this|last) week,? (?:on )?${WEEKDAY}\\b`,
    (said, [step, day]) => on(dayInWeek(said, stepOf(step), weekdayOf(day))),
  ],
  [`(?<!the |every |each )\\bnext ${WEEKDAY}\\b`, (said, [day]) => on(dayInWeek(said, 1, weekdayOf(day)))],
  [
    `(?<!the |every |each )\\blast ${WEEKDAY}\\b`,
    (said, [day]) => on(addDays(comingWeekday(said, weekdayOf(day)), -7)),
  ],
  [`\\b(?:this coming|this|coming) ${WEEKDAY}\\b`, (said, [day]) => on(comingWeekday(said, weekdayOf(day)))],
  [
    `(?<=\\b(?:until|till|due|due on|due by|deadline is) )${WEEKDAY}\\b`,
    (said, [day]) => on(comingWeekday(said, weekdayOf(day))),
  ],
  ['\\b(?:the )?end of (?:the )?(this |next )?month\\b', (said, [step]) => on(monthEnd(said, stepOf(step)))],
  ['\\b(?:the )?end of (?:the )?(this |next )?week\\b', (said, [step]) => on(dayInWeek(said, stepOf(step), 4))],
  [
    '\\bthe (\\d{1,2})(?:st|nd|rd|th) of (this|next) month\\b',
    (said, [day, step]) => on(dayInMonth(said, stepOf(step), Number(day))),
  ],
  [
    '(?<!the )\\b(next|this|last) week\\b',
    (said, [step]) => `in the week of ${dayOf(dayInWeek(said, stepOf(step), 0))}`,
  ],
  ['(?<!the )\\b(next|this|last) month\\b', (said, [step]) => `in ${monthOf(monthEnd(said, stepOf(step)))}`],
  ['(?<!the )\\b(next|this|last) year\\b', (said, [step]) => `in ${said.getFullYear() + stepOf(step)}`],
  [`\\b(${Object.keys(DAY_WORDS).join('|')})\\b`, (said, [word]) => on(addDays(said, DAY_WORDS[word] ?? 0))],
  [
    `${CHINESE_COUNT} ?个?(天|周|星期|礼拜|月|年)[以之]?(后|前)(?![端台])`,
    (said, [n, unit, way]) => dayOf(add(said, numberOf(n) * (way === '前' ? -1 : 1), unit)),
  ],
  [
    `(下下|下|这|本|上)个?${CHINESE_WEEK}([一二三四五六日天])`,
    (said, [step, day]) => dayOf(dayInWeek(said, stepOf(step), weekdayOf(day))),
  ],
  [
    `(下下|下|这|本|上)个?月 ?${CHINESE_COUNT} ?[号日]`,
    (said, [step, day]) => dayOf(dayInMonth(said, stepOf(step), numberOf(day))),
  ],
  ['(下|这|本)个?月月?[底末]', (said, [step]) => dayOf(monthEnd(said, stepOf(step)))],
  [
    `(下下|下|这|本|上)个?${CHINESE_WEEK}(?![期边围末])`,
    (said, [step]) => `${dayOf(dayInWeek(said, stepOf(step), 0))} 那周`,
  ],
  ['(下下|下|这|上)个月', (said, [step]) => monthOf(monthEnd(said, stepOf(step)))],
  ['(明|今|去)年', (said, [step]) => `${said.getFullYear() + stepOf(step)}年`],
  [
    `(${Object.keys(CHINESE_DAY_WORDS).join('|')})`,
    (said, [word]) => dayOf(addDays(said, CHINESE_DAY_WORDS[word] ?? 0)),
  ],
];

const MATCHERS = PHRASES.map(([source, resolve]) => ({ resolve, sticky: new RegExp(source, 'y') }));
const ANY_PHRASE = new RegExp(anyOf(...PHRASES.map(([source]) => source)), 'g');
const PREPOSITION = /\b(?:on|by|until|till|from|since|before|after|starting|through|of|for|to|at|in)\s+$/;

/** Things that happen once, and words that announce one. */
const EVENT = new RegExp(
  anyOf(
    '\\b(?:audit|deadline|demo|launch|release|freeze|frozen|migration|cutover|move|rollout|go-live|meeting|offsite|review|outage|incident|sprint|milestone|conference|board|pitch|beta|handover|upgrade|maintenance)\\b',
    "\\b(?:vacation|holiday|leave|away|out of (?:the )?office|ooo|joins?|joining|leaves|leaving|ship(?:s|ping)?|cert(?:ificate)?|contract|licen[cs]e|due|until|till|starting|will|won't|going to|broke|happened)\\b",
    "\\b(?:we|i)(?:'ll|'re|'m|'ve| are| am| have| \\w+ed)\\b",
    '上线|发版|发布|截止|到期|冻结|封板|评审|审计|演示|迁移|休假|请假|出差|开会|交付|验收|下线|入职|离职|之前|为止|开始',
  ),
);
/** Words of a rule or a recurring matter, in which "tomorrow" is counted anew each time. */
const RECURRING =
  /\b(?:every|each|always|usually|whenever|expire|time out|daily|weekly|monthly|per|compares?|shows?)\b|每|一律|自动|显示/;
/** "A trial ends in 14 days" and "invoices are due at the end of the month" are about any trial, and any invoice. */
const GENERAL_SUBJECT =
  /^\W*(?:an?|any|all|if|when|after|once)\b|^\W*(?!(?:the|our|my|this|that|we|i|no|all)\b)(?:[\w-]+ ){0,2}[\w-]+[^s\W]s (?:are|get|must|should|will|have|can|go|end|ship|renew|run|stay)\b/;
/** Before "today", these make it the name of something, such as a tab. */
const DETERMINER = /\b(?:the|an?|our|my|its|their|named|called|label\w*) $/;

/** These can only be counted from the day on which they are said. */
const ANCHORED = new RegExp(
  `tomorrow|tmrw|from (?:today|now)|${WEEKDAY}|\\bnext\\b|明天|后天|[下这本]个?${CHINESE_WEEK}[一二三四五六日天]|下个?月`,
);
/** With a span of time, such as "in three weeks", these show that it is about the speaker's own calendar. */
const OWN_PLANS = /\b(?:me|us)\b|就.{1,12}了/;

function isAboutAnEvent(folded: string, at: number, phrase: string): boolean {
  const start = folded.slice(0, at).search(/[^.!?;。！？；\n]*$/);
  const sentence = folded.slice(start).replace(/(?:[.!?;](?:\s|$)|[。！？；\n])[\s\S]*/, '');
  const happensOnce =
    ANCHORED.test(phrase) || EVENT.test(sentence) || (/^in |后$/.test(phrase) && OWN_PLANS.test(sentence));
  return happensOnce && !RECURRING.test(sentence) && !GENERAL_SUBJECT.test(folded.slice(start, at));
}

/** Replaces the relative dates that `isWanted` with absolute ones. Code, quotations and parts of names always stay. */
function resolveDates(
  text: string,
  said: Date,
  isWanted: (folded: string, at: number, phrase: string) => boolean,
): string {
  const folded = fold(text).replace(/`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」/g, (code) => '#'.repeat(code.length));
  let result = '';
  let done = 0;
  for (const { index, 0: phrase } of folded.matchAll(ANY_PHRASE)) {
    const end = index + phrase.length;
    const before = folded.slice(Math.max(0, index - 12), index);
    const isPartOfName =
      (/[\w/.-]$/.test(before) && /^[a-z]/.test(phrase)) || /^(?:'s|[/_(]|[.-]\w)/.test(folded.slice(end, end + 2));
    if (isPartOfName || !isWanted(folded, index, phrase)) continue;
    for (const { sticky, resolve } of MATCHERS) {
      sticky.lastIndex = index;
      const match = sticky.exec(folded);
      if (!match) continue;
      const date = resolve(said, [match[1] ?? '', match[2] ?? '', match[3] ?? '']);
      result += text.slice(done, index) + (PREPOSITION.test(before) ? date.replace(/^(on|in) /, '') : date);
      done = end;
      break;
    }
  }
  return result + text.slice(done);
}

/** For a query, where a date that is read wrongly costs nothing. */
export const withEveryDate = (text: string, asked: Date): string => resolveDates(text, asked, () => true);

const MAX_DATED_CHARS = 2000;

/**
 * Replaces the relative dates of events with absolute ones, counted from when the text was said. All else stays as
 * it is: a note is served with its own date, so a date that is missed can still be worked out, and a wrong one cannot.
 */
export function absoluteDates(text: string, said: Date): string {
  if (text.length > MAX_DATED_CHARS) return text;
  return resolveDates(text, said, (folded, at, phrase) => {
    const before = folded.slice(Math.max(0, at - 12), at);
    const isCapitalised =
      /\w $/.test(before) && /^[A-Z]/.test(text.charAt(at)) && !WEEKDAYS.some((day) => phrase.startsWith(day));
    const isName = isCapitalised || (DETERMINER.test(before) && !phrase.startsWith('end of'));
    return !isName && isAboutAnEvent(folded, at, phrase);
  });
}

const ENDS = /\b(?:until|till|through|deadline|due|ends?|expires?|by)\b|截止|为止|到期|之前|\d ?前|结束/;
/** In the present tense, so it was not said as history even if the date was past by then. */
const STATED_END = '\\b(?:until|till|through|ends|expires|is due|deadline(?: is|:))';
const BEGINS = /\b(?:start\w*|begin\w*|from|since|as of|after|effective|onwards?)\b|开始|起|之后|生效/;
const EVENT_GRACE_DAYS = 30;

/**
 * The last day on which a dated fact holds. A deadline ends on its date, and any other coming event a month after.
 * What starts on a date, and what had already happened when it was said, does not end.
 */
export function lastDayOf(text: string, said: Date): string | undefined {
  const last = text
    .match(/(?<![\w/-])\d{4}-\d\d-\d\d(?![\w/-])/g)
    ?.sort()
    .at(-1);
  if (!last) return undefined;
  const folded = fold(text);
  if (new RegExp(`${STATED_END} (?:on |by )?${last}|${last} ?(?:截止|到期|为止)`).test(folded)) return last;
  if (last < dayOf(said) || BEGINS.test(folded)) return undefined;
  const date = new Date(`${last}T00:00:00`);
  if (Number.isNaN(date.getTime())) return undefined;
  if (ENDS.test(folded)) return folded.includes('week of') || folded.includes('那周') ? dayOf(addDays(date, 6)) : last;
  return dayOf(addDays(date, EVENT_GRACE_DAYS));
}
