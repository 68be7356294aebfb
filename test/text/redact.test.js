import { expect, test } from 'vitest';
import { isHandled, readSamples, SEEDS, sampleOf, TABLES } from '../../bench/redaction/samples.js';
import { redact, redactSeen } from '../../src/text/redact.js';

/** The share that may be wrong, in percent: about one form more than `npm run bench:redaction` measures. */
const MAX_WRONG = {
  secrets: 1,
  ordinary: 1,
  'second-secrets': 1,
  'second-ordinary': 1.7,
  'third-secrets': 4.5,
  'third-ordinary': 4,
  'documented-secrets': 2,
  'documented-ordinary': 2,
  'held-out-secrets': 2,
  'held-out-ordinary': 3.8,
};

test.each(TABLES)('few samples of the table "%s" are wrong', (table) => {
  const samples = SEEDS.flatMap((seed) => readSamples(table, seed));
  const wrong = samples.filter((sample) => !isHandled(sample, redact(sample.text))).map(({ text }) => text);
  expect((100 * wrong.length) / samples.length, wrong.join('\n')).toBeLessThanOrEqual(MAX_WRONG[table]);
});

test('redacting a second time changes nothing, since sync refuses a note that would change', () => {
  for (const { text } of TABLES.flatMap((table) => readSamples(table))) expect(redact(redact(text))).toBe(redact(text));
});

test.each([
  'password       = "«{pw}»"',
  'DB_PASSWORD_PROD=«{pw}»',
  'DB_PW=«{pw}»',
  'PASS=«{pw}»',
  'DB_PASSWORD=«$up3r{a4}»',
  'password: «Xk9({a2}2/{a2}L»',
  'DB_PASSWORD=«ab/{d2}/{m8}»',
  '- name: DB_PASSWORD⏎  value: «{pw}»',
  '<password>«{pw}»</password>',
  'os.environ["DB_PASSWORD"] = "«{pw}»"',
  "CREATE USER app IDENTIFIED BY '«{pw}»';",
  'user:«{pw}»@tcp(db)/shop',
  'docker login -u me -p «{pw}» registry.example.com',
  '<password>«{word}fish»</password>',
  '- name: DB_PASSWORD⏎  value: «{word}fish»',
  'tool --client-secret «{word}fish» --verbose',
  'sshpass -p «{pw}» ssh host',
  'tool --client-secret «{pw}» --verbose',
  'tool --target-token «{m9}{d3}» --verbose',
  'The password for db.example.com is «{pw}».',
  'postgres://app:«{pw}»@db.example.com/shop',
])('of %j, the secret goes and the rest stays', (template) => {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { text, secret } = sampleOf(template, seed);
    expect(redact(text)).toBe(text.replace(secret, '[REDACTED]'));
  }
});

test.each([
  'https://docs.google.com/document/d/1{m43}/edit',
  'the token refresh broke in {hex40}',
  'fix password {hex7}',
  'fix token: {hex40}',
  'the password test is failing: test_login_01',
  'the --password option takes a file',
  '<private> is what the log prints.⏎Always use pnpm.',
  'hash the password to argon2id',
  'credentials: "include"',
  'partition_key = "events_2024"',
  'accountsd: user <private> signed in⏎and the rest',
  'error: <private>⏎and the rest',
  'It starts with {begin} PRIVATE KEY----- and the rest',
])('%j is kept, and nothing of it is taken for a secret elsewhere', (template) => {
  const [{ text }, seen] = [sampleOf(template), new Set()];
  expect([redact(text, seen), [...seen]]).toEqual([text, []]);
});

test('a key with no end goes, and what follows it stays', () => {
  const { text } = sampleOf('{begin} RSA PRIVATE KEY-----⏎{b64}⏎{b64}⏎It was cut off. Always use pnpm.');
  expect(redact(text)).toBe('[REDACTED]\nIt was cut off. Always use pnpm.');
});

test('a private tag with no end leaves a mark, and a literal one does not spoil a later pair', () => {
  expect(redact('before <private>my salary')).toBe('before [REDACTED]');
  expect(redact('before\n<private>\nmy salary')).toBe('before\n[REDACTED]');
  expect(redact('user <private> left. <private>my salary</private>Bye')).toBe('user <private> left. Bye');
});

test('a short secret is not looked for inside a hash, and a common word not at all', () => {
  const seen = new Set();
  redact('DB_PASSWORD=abc123 POSTGRES_PASSWORD=postgres', seen);
  expect(redactSeen('-pabc123 on postgres, at 9fabc1234', seen)).toBe('-p[REDACTED] on postgres, at 9fabc1234');
});
