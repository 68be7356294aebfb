import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

// A table has one sample a line. `⏎` is a line end, `«…»` marks the secret, and `{hex32}` or `{pw}` stands for a value
// that is made up here, so that no file of the repository looks like a leaked key.

export interface Sample {
  template: string;
  text: string;
  /** Undefined in ordinary text. */
  secret: string | undefined;
}

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const ALPHABETS: Record<string, string> = {
  a: LOWER,
  A: UPPER + DIGITS.slice(2, 8),
  d: DIGITS,
  hex: `${DIGITS}abcdef`,
  m: LOWER + UPPER + DIGITS,
  b: `${LOWER}${UPPER}${DIGITS}+/`,
};
const WORDS = 'maple otter winter harbor violet tiger meadow copper falcon pepper'.split(' ');
const PASSWORDS = [
  '{word}{d4}',
  '{Word}{d2}!',
  '{Word}#{Word}{d1}',
  '{m5}{d1}{m8}',
  '{Word}-{word}-{d2}',
  '{m3}{d1}!{m4}%{m3}',
  '{word}_{d4}',
  'Tr0{a3}@{d2}{a2}',
];

function fill(template: string, random: (below: number) => number): string {
  const pick = (items: ArrayLike<string>): string => items[random(items.length)] ?? '';
  return template.replace(/\{(?:(pw|[wW]ord|uuid|begin)|(a|A|d|hex|m|b)(\d+))\}/g, (_, kind, alphabet, length) => {
    if (kind === 'begin') return '-----BEGIN';
    if (kind === 'pw') return fill(pick(PASSWORDS), random);
    if (kind === 'uuid') return fill('{hex8}-{hex4}-4{hex3}-a{hex3}-{hex12}', random);
    if (kind) return pick(WORDS).replace(/./, (first) => (kind === 'Word' ? first.toUpperCase() : first));
    return Array.from({ length: Number(length) }, () => pick(ALPHABETS[alphabet] ?? '')).join('');
  });
}

export function sampleOf(template: string, seed = 1): Sample {
  let draws = 0;
  const random = (below: number): number =>
    createHash('sha256').update(`${seed} ${template} ${draws++}`).digest().readUInt32LE() % below;
  const marked = fill(template, random).replaceAll('⏎', '\n');
  return { template, text: marked.replace(/[«»]/g, ''), secret: /«(.*)»/s.exec(marked)?.[1] };
}

export const TABLES = ['', 'second-', 'third-', 'documented-', 'held-out-'].flatMap((nth) => [
  `${nth}secrets`,
  `${nth}ordinary`,
]);

/** Each form is tried with the values of these seeds. */
export const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

export const readSamples = (table: string, seed = 1): Sample[] =>
  readFileSync(new URL(`../data/redaction/${table}.txt`, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('# '))
    .map((line) => sampleOf(line, seed));

const LEAKED_RUN = 5;

/** Ordinary text must come back whole. Of a secret, no five characters in a row may be left. */
export function isHandled({ text, secret }: Sample, redacted: string): boolean {
  if (secret === undefined) return redacted === text;
  const around = text.replace(secret, '\n');
  const length = Math.min(LEAKED_RUN, secret.length);
  const runs = Array.from({ length: secret.length - length + 1 }, (_, at) => secret.slice(at, at + length));
  return runs.every((run) => around.includes(run) || !redacted.includes(run));
}
