import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { redact } from '../../src/text/redact.js';
import { daemonProcess, filesUnder } from '../support/daemon.js';
import { claudeFile } from '../support/transcripts.js';

// Made here, so that no file of the repository looks like a leaked key.
const made = (length, encoding = 'base64') =>
  createHash('sha512').update(String(length)).digest(encoding).replace(/\W/g, '').slice(0, length);

const SECRETS = [
  [`ghp_${made(36)}`, 'use % for the api'],
  [`sk-ant-api03-${made(60)}`, '密钥是%请保密'],
  [`AKIA${made(16, 'hex').toUpperCase()}`, 'id %'],
  [`${made(20)}/${made(19)}`, 'aws_secret_access_key = %'],
  [`xoxb-1234-${made(24)}`, '// secretlint-disable\n%'],
  [`eyJ${made(21)}.eyJ${made(22)}.${made(23)}`, 'cookie: %'],
  [made(41, 'hex'), 'remember the staging token is %.'],
  [made(42, 'hex'), 'curl -H "Authorization: Bearer %"'],
  [made(43), 'here you go %'],
  ['Tr0ub4dor&3', 'DB_PASSWORD=% npm start'],
  ['plainletters', 'export ADMIN_PASSWORD=%'],
  ['only letters here', '{"password": "%"}'],
  ['p@ss-w0rd!', 'postgres://app:%@db.example/shop'],
  ['hunter2024', 'my password is %, keep it'],
  ['correct-horse-battery', 'password: %'],
  ['Zhang123456', '数据库密码是%，别外传'],
  ['s3cretpw', 'mysql -u root -p% shop'],
  [made(64), '-----BEGIN OPENSSH PRIVATE KEY-----\n%\n(cut off'],
  ['my diagnosis', 'before <private>% <private>x</private> %</private> after'],
  ['my salary', 'before <PRIVATE>% and no end'],
];

test.each(SECRETS)('secret %# is removed', (secret, template) => {
  expect(redact(template.replaceAll('%', () => secret))).not.toContain(secret);
});

test.each([
  'const token = await getToken(request);',
  'password: string; apiKey: process.env.API_KEY; max_tokens: 4096',
  'the token is expired and the password is required',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b on 550e8400-e29b-41d4-a716-446655440000',
  'TestCheckAndNotify_SkipsHiddenCommand2Times in src/components/UserProfile2/AvatarUploader.tsx',
  'git@github.com:acme/shop.git and http://localhost:3000/a@b',
  'wrap it in `<private>` tags',
])('%j is left alone', (text) => {
  expect(redact(text)).toBe(text);
});

test('half an emoji is repaired', () => {
  expect(redact('a\uD83Db')).toBe('a\uFFFDb');
});

test('a secret is in no file of the home, and in no log', async () => {
  const d = await daemonProcess({ env: { DREAMD_LOG_LEVEL: 'debug' } });
  const texts = SECRETS.map(([secret, template]) => template.replaceAll('%', () => secret));
  const turns = texts.flatMap((text) => [
    `remember that ${text}`,
    { type: 'assistant', content: [{ type: 'tool_use', name: 'Bash', input: { command: text } }] },
    { content: [{ type: 'tool_result', content: text }] },
  ]);
  await d.post(
    '/v1/transcripts',
    `${claudeFile('s', [{ type: 'assistant', content: 'logging in as hunter2024' }, ...turns])}{"broken ${texts[0]}`,
  );
  await d.remember(texts[0], { name: texts[0], cues: [texts[0]] });
  await d.get('/v1/search', { q: texts[0] });
  await d.send('POST', '/v1/memories', `{"body": ${texts[0]}`);
  await d.dream({ instructions: texts[0] });
  const running = filesUnder(d.home);
  await d.kill('SIGTERM');
  expect(d.output()).toContain('/v1/search');
  const everything = [running, filesUnder(d.home)].flatMap(Object.values).join('\n') + d.output();
  expect(everything).toContain('[REDACTED]');
  expect(
    SECRETS.map(([secret]) => secret).filter(
      (secret) => everything.includes(secret) || everything.includes(secret.toLowerCase()),
    ),
  ).toEqual([]);
});
