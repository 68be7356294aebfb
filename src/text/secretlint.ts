import { createRequire } from 'node:module';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { anyOf, type Span } from './strings.js';

type Preset = typeof import('@secretlint/secretlint-rule-preset-recommend');

/** By rule: what a text must hold for the rule to find anything. A test keeps this in step with the preset. */
export const RULE_PREFILTERS: Record<string, string> = {
  aws: '(?:ccess|CCESS)_?[Kk]',
  gcp: 'PRIVATE KEY',
  privatekey: 'PRIVATE KEY',
  npm: 'npm_',
  basicauth: '://[^\\s/]*@',
  'database-connection-string': '://[^\\s/]*@',
  slack: 'xox.-|xapp-|://[Hh][Oo][Oo][Kk]',
  sendgrid: 'SG\\.',
  shopify: 'shp.._',
  github: 'gh[pousr]_|github_pat_',
  openai: 'T3BlbkFJ',
  anthropic: 'sk-ant-',
  linear: 'lin_api_',
  '1password': 'ops_ey',
};
const PREFILTER = new RegExp(anyOf(...new Set(Object.values(RULE_PREFILTERS))));

// secretlint's rules are called directly: its runner is asynchronous, keeps a performance mark for every call, and
// obeys "secretlint-disable" comments, which a transcript must not be able to use.
let reported: Span[] = [];
const context = {
  sharedOptions: {},
  createTranslator: () => () => ({ message: '', messageId: '', data: undefined }),
  report: ({ range }) => void reported.push({ start: range[0], end: range[1] }),
  ignore: () => undefined,
} as SecretLintRuleContext;

function loadScanners() {
  const { rules }: Preset = createRequire(import.meta.url)('@secretlint/secretlint-rule-preset-recommend');
  return rules.filter(({ meta }) => !meta.id.endsWith('filter-comments')).map((rule) => rule.create(context, {}));
}

let scanners: ReturnType<typeof loadScanners> | undefined;

export function secretlintSpans(content: string): Span[] {
  if (!PREFILTER.test(content)) return [];
  scanners ??= loadScanners();
  reported = [];
  const source = { content, ext: '.txt', filePath: 'transcript.txt', contentType: 'text' } as SecretLintSourceCode;
  for (const scanner of scanners) void scanner.file?.(source);
  return reported;
}
