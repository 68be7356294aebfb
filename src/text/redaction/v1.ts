import { secretlintSpans } from '../secretlint.js';
import { anyOf, type Span } from '../strings.js';
import { forLinesWith, matchOf, runOf } from './prefilter.js';
import { detached } from './values.js';

// The redactor of version 0.1.0. It hides nothing today, and must never be mended: that version knew a message, stored
// or erased, by a hash of its redacted text, and only the same patterns give the same hash again.

// Unlike secretlint's, these also match a token that touches Chinese text or has an unusual length.
const KNOWN_TOKEN = anyOf(
  'sk-(?:ant|proj|or|svcacct|admin|live|test)-[\\w-]{16,}',
  'sk-[A-Za-z0-9]{20,}',
  '[sr]k_(?:live|test)_\\w{12,}',
  '(?:gh[pousr]|github_pat|whsec|hf|npm|gsk|dop_v1|shp(?:at|ss|ca|pa)|lin_api|sbp)_(?=\\w{0,40}[A-Z\\d])\\w{20,}',
  '(?:glpat|xox[abeoprs]|xapp|xai|pplx)-(?=[\\w-]{0,40}[A-Z\\d])[\\w-]{16,}',
  'pypi-AgE[\\w-]{20,}',
  '(?:AKIA|ASIA)[A-Z0-9]{16}',
  'AIza[\\w-]{30,}',
  'ya29\\.[\\w-]{20,}',
  'eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]{4,}',
);
const SECRET_NAME = anyOf(
  'pass(?:word|wd|phrase)',
  '[_-]pass',
  'pwd',
  'secret',
  'token',
  'credentials?',
  '(?:api|access|secret|private|auth|signing|encryption|license|master|account|deploy|app)[ _-]?key(?:_base)?',
  '_key',
);
const CHINESE_SECRET_NAME = '密码|密碼|密钥|密鑰|秘钥|金鑰|口令|令牌|token|key';
const VALUE = '[^\\s"\'`,;<>()\\[\\]{}\\\\\\u3000-\\uffff]{6,512}';
const ASSIGNS = '\\\\?["\']?[ \\t]{0,3}(?::=|=>|[:=：])[ \\t]{0,3}';

const isPlaceholder = (value: string): boolean =>
  /^(?:\$|%|<|\*+$|x+$|\.\.\.|\[REDACTED|REDACTED|your[_-]|process\.env|os\.(?:env|getenv)|https?:|~?\.{0,2}\/[\w.-]+\/)/i.test(
    value,
  );
const isCode = (value: string): boolean => /^[&*!]?[A-Za-z_]+(?:(?:\??\.|::|->|[-/])[A-Za-z_]+)*[!?:.]?$/.test(value);
const isSecretLike = (value: string): boolean =>
  !isPlaceholder(value) && !isCode(value) && !/^[\d._]{1,9}$/.test(value);

/** Generated tokens change between upper case, lower case and digits far more often than words and paths do. */
function looksRandom(value: string): boolean {
  if (!/\d/.test(value) || !/[a-z]/.test(value) || !/[A-Z]/.test(value)) return false;
  return (value.match(/[a-z]+|[A-Z][a-z]{2,}|[A-Z]+|\d+/g)?.length ?? 0) > value.length * 0.42;
}

/** The pattern's first group is the secret, if `accept` agrees. */
interface Shape {
  pattern: RegExp;
  accept?: (value: string) => boolean;
}

const IN_SYNTAX: Shape[] = [
  {
    pattern:
      /(-----BEGIN[A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----[\s\S]{0,12000}?(?:-----END[A-Z ]{0,40}-----|(?=-----BEGIN)|$))/dg,
  },
  { pattern: /:\/\/[^\s:/@]{0,128}:([^\s/]{1,256})@[\w[]/dg, accept: (value) => !isPlaceholder(value) },
  { pattern: /:\/\/([\w-]{20,256})@\w/dg },
  {
    pattern: /\b(?:Bearer|Authorization["']?: ?["']?(?:Basic|Token)) ([\w.~+/=-]{8,4096})/dgi,
    accept: (value) => !isCode(value) || value.length > 19,
  },
  { pattern: /(?:\s-u|--user)[ =]["']?[\w.@-]{1,64}:([^\s"']{4,256})/dg, accept: isSecretLike },
  { pattern: /\bmysql\w{0,5} [^\n]{0,120}?(?<=\s)-p["']?([^\s"']{4,256})/dg, accept: (value) => !isPlaceholder(value) },
];

/** Each of these stays within a line that has `NAME_CUE`. */
const NAMED: Shape[] = [
  {
    pattern: new RegExp(`${SECRET_NAME}${ASSIGNS}\\\\?["'\`]([^\\s"'\`\\\\]{6,512})`, 'dgi'),
    accept: (value) => !isPlaceholder(value) && !/^[A-Z_]+$/.test(value),
  },
  {
    pattern: new RegExp(`pass(?:word|wd|phrase)${ASSIGNS}["']([^\\n"']{4,128})["']`, 'dgi'),
    accept: (value) => !isPlaceholder(value),
  },
  { pattern: new RegExp(`pass(?:word|wd|phrase)(?:${ASSIGNS}| is )([A-Za-z]+(?:-[A-Za-z]+){2,12})`, 'dgi') },
  { pattern: new RegExp(`${SECRET_NAME}${ASSIGNS}(${VALUE})`, 'dgi'), accept: isSecretLike },
  {
    pattern: new RegExp(`(?:PASSWORD|PASSWD|_PASS|SECRET|TOKEN|_KEY|password)=(${VALUE})(?=\\s|$)`, 'dg'),
    accept: (value) => !isPlaceholder(value),
  },
  {
    pattern: new RegExp(`(?:--(?:password|token|secret|api-key)|\\b(?:password|passphrase)) ["']?(${VALUE})`, 'dgi'),
    accept: (value) => isSecretLike(value) && /\d/.test(value),
  },
  {
    pattern: new RegExp(
      `(?:${SECRET_NAME}|\\bpw|\\bpass)(?: (?:for|of|to|on) [^\\n.,]{1,40}?)? (?:is|was|to)(?: now)?:? ["'\`]?(${VALUE})`,
      'dgi',
    ),
    accept: (value) => isSecretLike(value) || /^[A-Za-z]{20,}$/.test(value),
  },
  {
    pattern: new RegExp(`(?:${SECRET_NAME}|\\bkey)(?: is)?:? ["'\`]?([\\w+/=-]{20,512})`, 'dgi'),
    accept: (value) => isSecretLike(value) && /\d/.test(value),
  },
  {
    pattern: new RegExp(
      `(?:${CHINESE_SECRET_NAME}) ?(?:就是|是|为|為|改成|换成|換成|[:：])[:： ]{0,2}["'\`“「]?(${VALUE})`,
      'dgi',
    ),
    accept: (value) => isSecretLike(value) || /^\d{6,}$/.test(value),
  },
  {
    pattern: new RegExp(
      `(?<!\\S)(${VALUE}) (?:as|is) (?:the|my|our|your|an?) (?:\\w+ ){0,2}(?:${SECRET_NAME}|key)\\b`,
      'dgi',
    ),
    accept: (value) => isSecretLike(value) && value.length >= 12 && /\d/.test(value),
  },
  {
    pattern: new RegExp(
      `(?:\\b${SECRET_NAME}|${CHINESE_SECRET_NAME})[^\\n\\d]{0,40}?(?<![\\w/.-])([A-Za-z\\d]{24,512})(?![\\w/-])`,
      'dgi',
    ),
    accept: (value) => (value.match(/\d+/g)?.length ?? 0) >= 3,
  },
];
const NAME_CUE = matchOf(new RegExp(`pass|pw|secret|credential|${CHINESE_SECRET_NAME}`, 'gi'));

/** Each of these stays within a line that has `TOKEN_CUE`. */
const TOKENS: Shape[] = [
  { pattern: new RegExp(`(?:(?<![A-Za-z0-9])|(?<=\\\\[nt]))(${KNOWN_TOKEN})`, 'dg') },
  { pattern: /(?<![\w+-])(?<!sha\d{3}-)([\w+-]{32,512})(?![\w+-])/dg, accept: looksRandom },
];
const TOKEN_CUE = runOf(/[\w+.-]/, 20);

function findSecrets(text: string): Span[] {
  const spans = secretlintSpans(text);
  const scan = (shapes: Shape[], part: string, offset: number): void => {
    for (const { pattern, accept } of shapes) {
      // `matchAll` would copy the pattern for each line.
      pattern.lastIndex = 0;
      for (let match = pattern.exec(part); match; match = pattern.exec(part)) {
        const start = offset + (match.indices?.[1]?.[0] ?? 0);
        // A full stop that ends the sentence is not part of the secret.
        const value = (match[1] ?? '').replace(/\.$/, '');
        if (!accept || accept(value)) spans.push({ start, end: start + value.length });
      }
    }
  };
  scan(IN_SYNTAX, text, 0);
  forLinesWith(NAME_CUE, text, (line, start) => scan(NAMED, line, start));
  forLinesWith(TOKEN_CUE, text, (line, start) => scan(TOKENS, line, start));
  return spans;
}

const MARK = '[REDACTED]';

function blank(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) result += text.slice(done, start) + MARK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

// An opening tag with no end hides the rest, unless it is only being talked about, in backticks.
const PRIVATE = /<private>|<\/private>/gi;

function dropPrivate(text: string): string {
  let result = '';
  let done = 0;
  let depth = 0;
  for (const { 0: tag, index } of text.matchAll(PRIVATE)) {
    if (text[index - 1] === '`' && text[index + tag.length] === '`') continue;
    if (tag[1] !== '/') {
      if (depth++ === 0) result += text.slice(done, index);
    } else if (depth > 0 && --depth === 0) done = index + tag.length;
  }
  return depth > 0 ? result : result + text.slice(done);
}

const BASE64_DATA =
  /data:[\w/+.-]{1,64};base64,[\w+/=-]{64,}|(?<![\w+/])(?=[\w+/]{0,200}\d)[A-Za-z0-9+/]{2048}[A-Za-z0-9+/]*={0,2}/g;
const BASE64_CUE = runOf(/[A-Za-z0-9+/]/, 2048);

const dropBinary = (text: string): string =>
  text.includes(';base64,') || BASE64_CUE(text, 0) !== -1 ? text.replace(BASE64_DATA, '[binary data]') : text;

const MAX_REMEMBERED = 200;
const MAX_REPEATED = 12;
const SHORT_TEXT_CHARS = 2000;

/** `seen` gets the values that version 0.1.0 then also blanked in the other messages of the post. */
export function redactAsV1(text: string, seen?: Set<string>): string {
  const visible = dropBinary(dropPrivate(text.toWellFormed().replaceAll('\0', '')));
  const spans = findSecrets(visible);
  for (const { start, end } of seen ? spans : []) {
    const value = visible.slice(start, end);
    if (seen && seen.size < MAX_REMEMBERED && value.length >= 8 && /\d/.test(value)) seen.add(detached(value));
  }
  return blank(visible, spans);
}

/**
 * Each text that version 0.1.0 may have stored for a message. That depended on how much of the transcript its post
 * held, so on which stretch of `seen` it knew. That post may also have named a word that this one does not.
 */
export function* textsInV1(original: string, seen: ReadonlySet<string>): Iterable<string> {
  const text = redactAsV1(original);
  yield text;
  const repeated = [...seen].filter((value) => text.includes(value));
  for (let first = 0; first < Math.min(repeated.length, MAX_REPEATED); first++) {
    let blanked = text;
    for (const value of repeated.slice(first)) {
      blanked = blanked.replaceAll(value, MARK);
      yield blanked;
    }
  }
  if (text.length > SHORT_TEXT_CHARS) return;
  for (const word of text.match(/[^\s"'`,;()]{7,}[^\s"'`,;().?]/g) ?? [])
    if (/\d/.test(word)) yield text.replaceAll(word, MARK);
}
