import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { claimOf } from '../../src/learn/compare/claim.js';
import { contradiction } from '../../src/learn/compare/contradiction.js';
import { resembles, restates } from '../../src/learn/compare/sameness.js';
import { asksExplicitly, proposeByRules } from '../../src/learn/extractors/rules/index.js';
import { absoluteDates, lastDayOf } from '../../src/text/dates.js';
import { fold } from '../../src/text/fold.js';
import { maskPasted } from '../../src/text/pasted.js';
import { redact } from '../../src/text/redact.js';
import { runOf } from '../../src/text/redaction/prefilter.js';
import { indexedTerms, searchTerms } from '../../src/text/search-terms.js';
import { RULE_PREFILTERS, secretlintSpans } from '../../src/text/secretlint.js';
import { traitsOf } from '../../src/text/traits.js';
import { forEachWord, WORD } from '../../src/text/word-scan.js';
import { LIMITS } from '../../src/util/limits.js';
import { finishes, floods, fuzz, textOf } from '../support/fuzz.js';

const NOW = new Date('2026-03-04T10:00:00Z');
const random = (length) => 'aB3xQ9zK7mW2'.repeat(20).slice(0, length);

describe('the redactor', () => {
  const PIECES = [
    ...[
      'password',
      'password=',
      'token is ',
      'api_key: "',
      'secret for ',
      ' as the key',
      '密码是',
      'Bearer ',
      ' -u a:',
    ],
    ...['mysql ', '://', 'postgres://a:', 'https://a:b@', 'sk-', 'sk-ant-', 'ghp_', 'xoxb-', 'eyJ', 'SG.', 'ops_ey'],
    ...['SecretAccessKey', '-----BEGIN PRIVATE KEY-----', 'data:a;base64,', '<private>', '</private>', random(12)],
    ...[
      'DB_PW=',
      'key',
      'name: PASS\n',
      '<password',
      ' -p ',
      'docker login ',
      'echo a | ',
      'curl -u ',
      'login("a", ',
      'a(',
    ],
    ...[
      'set the password ',
      'Cookie: sid=',
      'kind: Secret\ndata:\n ',
      'IDENTIFIED BY ',
      'a:5432:',
      'a@tcp(',
      'aB1!',
      'a/',
    ],
    ...['-----BEGIN CERTIFICATE-----END', 'password="', 'secret" {', 'htpasswd -b ', 'creds ', 'token: a.', '1-'],
  ];

  test('takes any text, and gives well-formed text', () =>
    fuzz(
      3000,
      fc.property(textOf(PIECES), (text) => {
        const result = redact(text, new Set());
        expect(result.isWellFormed() && !result.includes('\0')).toBe(true);
      }),
    ));

  test('finds a secret whatever stands on the lines around it', () => {
    const secret = random(24).replace('a', 'q');
    const line = fc.constantFrom(`ghp_${secret}`, `password=${secret}`, `密钥是${secret}`, `Bearer ${secret}`);
    fuzz(
      2000,
      fc.property(textOf(PIECES), line, textOf(PIECES), (before, line, after) => {
        expect(redact(`${before}\n${line}\n${after}`)).not.toContain(secret);
      }),
    );
  });

  test('gets through floods, and finds the secret after one', () => {
    const secret = random(36).replace('a', 'q');
    for (const text of floods(PIECES, 200_000))
      expect(finishes(redact, `${text}\nghp_${secret}`).includes(secret), text.slice(0, 60)).toBe(false);
  });

  test('a cue finds the same run as a pattern would', () => {
    const cue = runOf(/\w/, 5);
    fuzz(
      2000,
      fc.property(textOf(['ab', 'abcd']), (text) => cue(text, 0) === text.search(/\w{5}/)),
    );
  });

  test('each rule of secretlint has a cue, which lets its secrets through to it', () => {
    const names = rules.map(({ meta }) => meta.id.split('rule-')[1]).filter((name) => name !== 'filter-comments');
    expect(Object.keys(RULE_PREFILTERS).sort()).toEqual(names.sort());
    const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
    for (const secret of [
      `AWS_SECRET_ACCESS_KEY=${random(40)}`,
      `${pem('BEGIN')}\nMI${random(200)}\n${pem('END')}`,
      `npm_${random(36)}`,
      `https://deploy:${random(12)}@host.test`,
      `mongodb://deploy:${random(12)}@host.test`,
      `xoxb-1-${random(20)}`,
      `https://hooks.slack.com/services/T${random(8)}/B${random(8)}/${random(24)}`,
      `SG.${random(22)}.${random(43)}`,
      `shpat_${random(32)}`,
      `ghs_${random(36)}`,
      `sk-${random(20)}T3BlbkFJ${random(20)}`,
      `sk-ant-api03-${random(93)}AA`,
      `lin_api_${random(40)}`,
      `ops_${btoa(
        JSON.stringify({ key: random(89) })
          .padEnd(100)
          .replace('} ', ' }'),
      )}`,
    ])
      expect(secretlintSpans(secret), secret).not.toEqual([]);
  });
});

describe('the rule engine', () => {
  const PIECES = [
    ...['always ', 'never ', 'use pnpm', ' not npm', 'remember that ', 'forget what i said about ', 'from now on, '],
    ...[
      'we decided to ',
      'i prefer ',
      ' because ',
      ' and ',
      'ok ',
      'just ',
      'for ',
      'please ',
      'the docs say: ',
      'rules:\n- ',
    ],
    ...['```', '<a>', '\n<a>', '/* ', '<!--', '\n---\n', '“', ' next friday', ' in 3 days', ' until 2026-13-45', '. '],
    ...['以后', '不要', '记住', '忘掉', '，', '下周五', '我們'],
  ];
  const read = (text) => proposeByRules([{ id: 'm', origin: 'human', text, timestamp: NOW.toISOString() }]);

  test('quotes only what was typed, and explains a message that gives nothing', () => {
    let proposed = 0;
    fuzz(
      3000,
      fc.property(textOf(PIECES), (text) => {
        const { proposals, passedOver } = read(text);
        proposed += proposals.length;
        for (const { quote } of proposals.flatMap(({ evidence }) => evidence)) expect(text).toContain(quote);
        expect(proposals.length + passedOver.length).toBeGreaterThan(0);
        if (asksExplicitly(text)) expect(proposals).not.toEqual([]);
        expect([fold(text).length, maskPasted(text).length]).toEqual([text.length, text.length]);
      }),
    );
    expect(proposed).toBeGreaterThan(430);
  });

  test('compares any two notes, and a repeat is one both ways', () => {
    let repeats = 0;
    // Two texts drawn apart are hardly ever alike, so these share their opening.
    fuzz(
      2000,
      fc.property(textOf(PIECES, 10), textOf(PIECES, 2), textOf(PIECES, 2), (opening, first, second) => {
        const [a, b] = [claimOf(opening + first), claimOf(opening + second)];
        if (first !== second && restates(a, b)) repeats++;
        expect(restates(a, b)).toBe(restates(b, a));
        expect(resembles(a, b)).toBe(resembles(b, a));
        expect(contradiction(a, a, null)).toBeUndefined();
      }),
    );
    expect(repeats).toBeGreaterThan(550);
  });

  test('writes no invalid date', () => {
    let dated = 0;
    fuzz(
      2000,
      fc.property(textOf(PIECES), (text) => {
        const written = absoluteDates(text, NOW);
        if (written !== text) dated++;
        expect(`${written} ${lastDayOf(text, NOW)}`).not.toMatch(/NaN|Invalid/);
      }),
    );
    expect(dated).toBeGreaterThan(430);
  });

  test('gets through floods in a message', () => {
    for (const text of floods(PIECES, 99_000)) {
      const quotes = finishes(read, text).proposals.flatMap(({ evidence }) => evidence.map(({ quote }) => quote));
      expect(quotes.filter((quote) => !text.includes(quote))).toEqual([]);
    }
  });

  test('gets through floods in a note, which never contradicts itself', () => {
    const compare = (text) => {
      const claim = claimOf(absoluteDates(text, NOW));
      restates(claim, claim);
      return contradiction(claim, claim, null);
    };
    for (const text of floods(PIECES, LIMITS.noteBytes))
      expect(finishes(compare, text), text.slice(0, 60)).toBeUndefined();
  });
});

describe('search terms', () => {
  const PIECES = ['the ', 'rateLimit', 'a-', 'a/', 'v1.2', "don't", 'C++', 'HTTPServer2', '数据库', 'ที่', '한국'];

  test('are indexed as they are searched, and hold nothing that would split an entry', () =>
    fuzz(
      2000,
      fc.property(textOf(PIECES), (text) => {
        const terms = searchTerms(text);
        expect(new Set(indexedTerms(text).terms)).toEqual(new Set(terms));
        for (const term of terms) expect(term).toMatch(/^[^\s|]+$/);
      }),
    ));

  test('come from the words that the pattern for a word would find', () =>
    fuzz(
      3000,
      fc.property(textOf([...PIECES, 'x'.repeat(199), 'a', 'C#', '1.', '_']), (text) => {
        const words = [];
        forEachWord(text, (word, joinsNext) => words.push(joinsNext ? `${word}-` : word));
        expect(words).toEqual((text.match(WORD) ?? []).map((word) => word.replace(/[./]$/, '-')));
      }),
    ));

  test('get through floods, and reach the word after one', () => {
    for (const text of floods(PIECES, 200_000)) {
      finishes(traitsOf, text);
      expect(finishes(indexedTerms, `${text} lighthouse`).terms).toContain(searchTerms('lighthouse')[0]);
    }
  });
});
