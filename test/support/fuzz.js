import { runInNewContext } from 'node:vm';
import fc from 'fast-check';

/** FUZZ_SEED picks other inputs, and FUZZ_TIMES multiplies their number. */
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const TIMES = Number(process.env.FUZZ_TIMES ?? 1);

export const fuzz = (numRuns, property) => fc.assert(property, { seed: SEED, numRuns: numRuns * TIMES });

const AWKWARD = [
  ...' \t\n\r"\'`\\/<>[](){}.,:;!?-_=*#|&%$@019aZ',
  ...[
    '\0',
    '\u0001',
    '\u00a0',
    '\u2028',
    '\ufeff',
    '\ud83d',
    '\udc00',
    '😀',
    'İ',
    'ß',
    'e\u0301',
    '的',
    '。',
    '：',
    '\r\n',
  ],
];

const pieceOf = (pieces) =>
  fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...pieces) },
    { weight: 2, arbitrary: fc.constantFrom(...AWKWARD) },
    fc.string({ unit: 'binary', maxLength: 4 }),
  );

/** Text made of the pieces that a parser looks for, with awkward characters between them. */
export const textOf = (pieces, maxLength = 30) =>
  fc.array(pieceOf(pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));

/** A text with some stretches replaced by such pieces. */
export const damaged = (text, pieces) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(20), textOf(pieces, 3)), { maxLength: 4 })
    .map((cuts) =>
      cuts.reduce((result, [at, length, by]) => result.slice(0, at) + by + result.slice(at + length), text),
    );

/** What makes a pattern backtrack: each piece over and over, and each before a long run of one character. */
export function* floods(pieces, length) {
  const fill = (unit) => unit.repeat(Math.ceil(length / unit.length));
  for (const unit of [...pieces, ...AWKWARD]) yield `${fill(unit)}x`;
  for (const piece of pieces) for (const unit of ' \n1a.') yield `${piece}${fill(unit)}!x`;
}

const WATCHDOG_MS = 20_000;

/** The test timeout cannot interrupt a regular expression, and this can. It names the input that never finished. */
export function finishes(work, text) {
  try {
    return runInNewContext('run()', { run: () => work(text) }, { timeout: WATCHDOG_MS });
  } catch (error) {
    throw new Error(`Failed on ${JSON.stringify(text.slice(0, 60))}, ${text.length} characters`, { cause: error });
  }
}
