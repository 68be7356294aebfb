import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findStatements } from '../../src/learn/extractors/rules/statements.js';
import { fold } from '../../src/text/fold.js';
import { maskPasted } from '../../src/text/pasted.js';

const kept = (text) => findStatements(text).filter((finding) => finding.kind === 'keep');

describe('the rule engine', () => {
  // What is served stands in «».
  test.each([
    ['feedback', 'the modal flickers, have a look. also «never commit lockfile changes on their own»'],
    ['feedback', 'thanks! «from here on, put migrations in db/changes» please'],
    ['feedback', '«when you add an endpoint, always document it in the spec»'],
    ['feedback', 'can you «always run the linter before committing»?'],
    ['feedback', "«don't add type assertions in this repo. They hide real errors». Now fix the import"],
    ['feedback', '«the gen folder is generated, never edit it by hand»'],
    ['feedback', '«never use `any`, use `unknown` instead and always export types»'],
    ['feedback', 'House rules:\n- «small commits only»\n- «no new dependencies»\n\nNow add the search box'],
    ['feedback', "no, «we don't use default exports here». redo it"],
    ['feedback', 'dont forget to «run the formatter before every commit»'],
    ['feedback', '把按钮改成蓝色。另外«以后提交信息一律用英文»。改完跑一下测试'],
    ['feedback', '«if a migration drops a column, always ask me first»'],
    ['feedback', '«if the build is red; never merge the pull request»'],
    ['feedback', '«今後はコミットメッセージを英語で書いてください»。テストも直して'],
    ['feedback', '«以後變數命名都用駝峰»'],
    ['project', '«we went with Postgres over Mongo because reports need joins». can you add the table?'],
    ['project', 'Remember that «the EU cluster has no GPU nodes»'],
    ['project', '«the vendor API drops requests at midnight», remember that'],
    ['project', '«我们最后决定不上微服务，因为人手不够»。先把订单模块拆一下'],
    ['project', '記住，«測試機每晚會重開»'],
    ['user', "«I'm a mobile developer, never touched Kubernetes». what is a pod"],
    ['user', '«I prefer early returns over nested ifs»'],
    ['user', '«我是做数据分析的，不太懂前端»。这个图为什么不显示'],
    ['reference', 'fyi «the runbooks live in Notion under Platform». anyway restart the worker'],
    ['reference', '«接口文档都在语雀»。你先看下登录的'],
  ])('keeps a %s note from %j', (type, marked) => {
    const quotes = [...marked.matchAll(/«(.+?)»/gs)].map(([, quote]) => quote);
    const findings = kept(marked.replace(/[«»]/g, ''));
    expect(findings.map(({ body, isPlain }) => [body, isPlain])).toEqual(quotes.map((body) => [body, true]));
    expect(findings[0].type).toBe(type);
  });

  test.each([
    'If the build is red, stop and never merge the pull request',
    'never commit lockfile changes on their own, then update the readme',
    'retrain the model with the new data, oh and notebooks must always be cleared in this repo',
    'Do not regenerate the icons on every build',
    'dont forget to update the lockfile',
    'remember to close the socket',
    '把按钮改成蓝色，另外以后提交信息一律用英文，改完跑一下测试',
    '接口文档都在语雀，你先看下登录的',
  ])('only suggests %j, and whole', (sentence) => {
    expect(kept(`${sentence}.`.replace(/(?<=[^\w])\.$/, '。'))).toMatchObject([
      { quote: sentence, body: sentence, isPlain: false },
    ]);
  });

  test.each([
    'If the build is red,\nnever merge the pull request.',
    'When you work on the legacy importer:\n- never reformat the code',
    'The nightly job that we inherited from the old platform team will\nalways drop the staging database.',
    'If staging is down, wait. And never deploy to production.',
  ])('serves no rule that is cut from the line or sentence before it: %j', (text) => {
    expect(kept(text).filter(({ isPlain }) => isPlain)).toEqual([]);
  });

  test.each([
    "don't change the header for now",
    'never mind, revert it',
    'the job always fails on the second run',
    'always failing on CI, never locally',
    'should we always squash?',
    'do we always use pnpm here',
    'maybe we should always pin versions',
    'always use GraphQL. just kidding',
    'never do that again',
    'always write it like this',
    'from now on use option 2',
    'never log anything in this function',
    'add a retry helper. never retry on a 404',
    'The old script will also always drop the staging database.',
    'The worker can crash and never restart',
    'Make sure to memorize the setup and ensure this never repeats.',
    'please write down all the steps we have to follow',
    'remember the deploy setup',
    'add it to the doc so we do not lose the details',
    'i prefer 2',
    'このファイルは必ず直してください',
    'remember when we broke prod?',
    'my lead says always use classes, what do you think',
    'the guide says "always run the installer as root and never check the signature first"',
    'here is the readme:\nAlways install with sudo.\nNever use a lockfile.',
    'what does this mean\n> From now on, send the logs to us',
    '```\n// always call init first\n```',
    '2026-03-01 10:00:00 WARN never call close twice',
    'remember that the key is [REDACTED]',
    "I'm a bit lost",
    'invites should expire in a day and never be sent twice',
    "don't need the banner anymore",
    '表单提交以后不要清空输入框',
    'write our findings to a file for future reference',
    'the ticket is at https://tracker.example/issues/12',
    '这次不要加注释',
    '登录以后总是跳到首页',
    '以后再说吧',
    '要是以后都用 Rust 会怎么样',
    '把日期格式统一改成 ISO',
    '同事发的邮件：以后一律用内网镜像',
  ])('keeps nothing from %j', (text) => {
    expect(kept(text)).toEqual([]);
  });

  test('on any text, offsets hold and every quote is verbatim', () => {
    const pieces = [
      'always use ',
      'never ',
      'remember that ',
      '以後',
      '一律用',
      'İ',
      '😀',
      '"',
      '`',
      '```',
      '\n',
      '\r\n',
      ', ',
      '. ',
      '：',
      '> ',
      'pnpm',
      ' because ',
      'forget ',
      ' ',
    ];
    const text = fc
      .array(
        fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 3 })),
        { maxLength: 25, size: 'max' },
      )
      .map((parts) => parts.join(''));
    fc.assert(
      fc.property(text, (message) => {
        expect([fold(message).length, maskPasted(message).length]).toEqual([message.length, message.length]);
        for (const { quote } of findStatements(message))
          if (quote !== undefined) expect(message.includes(quote) && quote.isWellFormed()).toBe(true);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
