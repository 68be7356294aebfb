import { describe, expect, test } from 'vitest';
import { absoluteDates, lastDayOf } from '../../src/text/dates.js';

describe('dates', () => {
  const wednesday = new Date('2026-12-30T10:00:00Z');

  test.each([
    ['the audit is tomorrow', 'the audit is on 2026-12-31'],
    ['frozen until Friday', 'frozen until 2027-01-01'],
    ['we ship next Monday', 'we ship on 2027-01-04'],
    ['it broke last Wednesday', 'it broke on 2026-12-23'],
    ['due in three weeks', 'due on 2027-01-20'],
    ['due in two months', 'due on 2027-02-28'],
    ['a week from today', 'on 2027-01-06'],
    ['done by the end of next month', 'done by 2027-01-31'],
    ['the move is next week', 'the move is in the week of 2027-01-04'],
    ['兩週後上線', '2027-01-13上線'],
    ['下周五发版', '2027-01-08发版'],
    ['下个月15号到期', '2027-01-15到期'],
  ])('%j becomes %j', (text, absolute) => {
    expect(absoluteDates(text, wednesday)).toBe(absolute);
  });

  test.each([
    'we deploy every Friday',
    'tokens expire in 30 days',
    'The Today tab lists what is due',
    'the Tomorrow view will be hidden on phones',
    'A trial ends in 14 days',
    'invoices are due at the end of the month',
    'the dashboard compares this week with last week',
    'refunds arrive in three days',
    '订单三天后自动关闭',
    'call `today()` or date.today',
    'the last Friday of the month',
    '做了十年后端',
  ])('%j stays', (text) => {
    expect(absoluteDates(text, wednesday)).toBe(text);
  });

  test.each([
    ['frozen until 2027-01-05', '2027-01-05'],
    ['the demo is on 2027-01-05', '2027-02-04'],
    ['the new policy starts on 2027-01-05', undefined],
    ['we moved on 2026-11-01', undefined],
    ['the trial ends on 2026-11-01', '2026-11-01'],
  ])('%j holds until %s', (text, lastDay) => {
    expect(lastDayOf(text, wednesday)).toBe(lastDay);
  });
});
