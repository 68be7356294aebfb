import type { Span } from '../strings.js';
import { matchOfKeywords } from './keyword-prefilter.js';
import { type SecretPattern, scan } from './patterns.js';
import { isGenerated, isPlaceholder, isSecretLike, isWords, looksLikePassword, mayBePassword } from './values.js';

// Formats in which a value's position alone shows that it is a secret.

const LINE_BREAK = '(?:[ \\t]{0,8}(?:\\r?\\n|\\\\{1,2}[rn]|["\',+]| {0,8}\\d{1,6}[→\\t]|[>#-] ))';
/** The lines of a key, for when its end is missing. What follows them is kept. */
const KEY_LINES = `(?:${LINE_BREAK}{0,8}[ \\t]{0,40}(?:[A-Za-z\\d+/=]{16,8000}(?![A-Za-z\\d+/=])|(?:Proc-Type|DEK-Info|Version): [^\\n\\\\]{1,80})){1,200}(?:\\n[A-Za-z\\d+/]{0,15}(?:[\\d+/=][A-Za-z\\d+/=]{0,15})(?=\\n|$))?`;
const PRIVATE_KEY = 'PRIVATE KEY(?: BLOCK)?-----';
const LITERAL = `["']([^"'\\n]{1,128})["']`;

/** Each is tried only on a text that its prefilter matches. */
const FORMATS: (SecretPattern & { prefilter: RegExp })[] = [
  {
    prefilter: /PRIVATE KEY/,
    pattern: new RegExp(
      `(-----BEGIN[A-Z\\d ]{0,20}${PRIVATE_KEY}(?:(?:(?!-----)[^]){0,12000}-----END[A-Z\\d ]{0,20}${PRIVATE_KEY}|${KEY_LINES}))`,
      'dg',
    ),
    accept: (value) => /[A-Za-z\d+/]{16}/.test(value),
  },
  { prefilter: /Private-Lines/, pattern: new RegExp(`Private-Lines: \\d+(${KEY_LINES})`, 'dg') },
  {
    prefilter: /:\/\/[^\s/:]{0,128}:\S{0,256}@/,
    // A port, and then a path with an "@" in it, is no password.
    pattern:
      /:\/\/[^\s:/"'`]{0,128}:(?!\d{1,5}(?:[/?"',]|\\n))([^\s"'`]{1,256}?)@(?=[\w[$<{-][^\s@/"'`,]{0,256}(?:[\s/"'`,]|$))/dg,
    accept: (value) =>
      !isPlaceholder(value) && !/^(?:pass(?:word|wd)?|pw|pwd|secret|token|x-oauth-basic)$|:\/\//i.test(value),
  },
  { prefilter: /:\/\/[\w-]{20}/, pattern: /:\/\/([\w-]{20,256})(?::[\w-]{0,16})?@\w/dg, accept: isGenerated },
  {
    prefilter: /@tcp\(|@unix\(|@\/\w/,
    pattern: /\w:([^\s:"'`]{1,128})@(?:tcp\(|unix\(|\/\w)/dg,
    accept: mayBePassword,
  },
  { prefilter: /jdbc:oracle/, pattern: /jdbc:oracle:\w{3,4}:\w{1,30}\/([^\s@]{1,64})@/dg, accept: mayBePassword },
  // A line of .pgpass.
  {
    prefilter: /:543\d:|:643\d:|:\*:/,
    pattern: /(?<![^\s"'])[\w.*-]{1,128}:(?:[56]43\d|\*):[\w*-]{1,64}:[\w.*-]{1,64}:([^\s"']{4,128})/dg,
    accept: mayBePassword,
  },
  {
    prefilter: /bearer |authorization/i,
    pattern:
      /\b(?:Bearer|Authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:Basic|Token|Bot|Api-?Key|Key|SSWS|OAuth|Splunk|Negotiate)) ([\w.~+/=|:-]{7,4096}[\w=/+-])/dgi,
    accept: (value) => !isPlaceholder(value) && !isWords(value),
  },
  {
    prefilter: /cookie/i,
    pattern: /(?<=[:;] ["']?)[\w.-]{0,40}(?:sess|sid|auth|jwt|login|remember)[\w.-]{0,40}=([^\s;"']{12,4096})/dgi,
    accept: isSecretLike,
  },
  {
    prefilter: /identified /i,
    pattern: new RegExp(`\\bIDENTIFIED (?:WITH \\w{1,40} )?BY (?:PASSWORD )?${LITERAL}`, 'dgi'),
    accept: mayBePassword,
  },
  { prefilter: /IDENTIFIED BY/, pattern: /\bIDENTIFIED BY ([^\s"';]{4,64})/dg, accept: mayBePassword },
  {
    prefilter: /password for /i,
    pattern: new RegExp(`\\bSET PASSWORD FOR \\S{1,100} = (?:PASSWORD\\()?${LITERAL}`, 'dgi'),
    accept: mayBePassword,
  },
  // A user and a password, as two arguments.
  {
    prefilter: new RegExp(
      ['auth', 'Auth', 'ogin', 'redential', 'asic'].map((word) => `${word}\\w{0,8}(?: ?= ?)?\\(`).join('|'),
    ),
    pattern: new RegExp(
      `(?:auth|login|credentials?|basic|authenticate)(?: ?= ?)?\\((?:["'][^"'\\n]{1,80}["']|[\\w.]{1,40}), ?${LITERAL}`,
      'dgi',
    ),
    accept: isSecretLike,
  },
  {
    prefilter: /ser\(|nect\(|egin\(|lient\(|sign\(|In\(|_in\(|crypt\(/,
    pattern: new RegExp(
      `(?:(?:user|connect|begin|client|sign(?:_?in)?)\\((?:(?:["'][^"'\\n]{1,80}["']|\\w{1,20}), ?){1,3}|crypt\\()${LITERAL}\\s?[,)]`,
      'dgi',
    ),
    accept: (value) => looksLikePassword(value) || /^[\da-f]{32}$/.test(value),
  },
  {
    prefilter: /mysqli|PDO\(|getConnection\(/,
    pattern: new RegExp(
      `(?:mysqli(?:_connect)?|PDO|getConnection)\\((?:(?:["'][^"'\\n]{1,200}["']|[\\w$.]{1,40}), ?){2}${LITERAL}`,
      'dg',
    ),
    accept: mayBePassword,
  },
  { prefilter: /> AUTH /, pattern: /> AUTH (?:[\w.-]{1,64} )?(\S{4,256})(?![^\r\n])/dg, accept: mayBePassword },
  // A password on its way into a hash function.
  {
    prefilter: /Hash::make|password_?hash|hashpw|hashSync|make_password|crypt\.hash/,
    pattern: new RegExp(
      `(?:Hash::make|password_?hash|hashpw|hashSync|make_password|crypt\\.hash)\\(b?${LITERAL}`,
      'dgi',
    ),
    accept: isSecretLike,
  },
  // A generated value on a line of its own, under a line that names a secret.
  {
    prefilter: /\n[A-Za-z\d_-]{24}/,
    pattern:
      /(?:\b(?:api|access|secret|license|master)[ ._-]?key|\btoken|\bpassword)\b[^\n\d]{0,60}(?:\r?\n){1,2}([A-Za-z\d_-]{24,256})(?![^\r\n])/dgi,
    accept: (value) => isGenerated(value) && !/^[\da-f]{40}$/.test(value),
  },
  // A hash from /etc/shadow or .htpasswd, against which a password can be guessed.
  { prefilter: /:\$\w{1,4}\$/, pattern: /\w:(\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20,200})/dg },
];

const KUBERNETES_DATA = /^([ \t]{0,40})(?:data|stringData):[ \t]*\r?\n((?:\1[ \t].*(?:\n|$)){1,200})/dgm;
const KUBERNETES_VALUE: SecretPattern = {
  pattern: /^[ \t]{1,60}[\w.-]{1,253}: ["']?([^\s"']{4,})/dgm,
  accept: (value) => !isPlaceholder(value) && (!isWords(value) || value.length % 4 === 0),
};

/** Every value of a Kubernetes Secret is a secret, whatever its name. */
function findInManifests(text: string, spans: Span[]): void {
  let offset = 0;
  for (const manifest of text.split(/^(?=---)/m)) {
    if (/^[ \t]{0,40}kind: Secret\b/m.test(manifest))
      for (const data of manifest.matchAll(KUBERNETES_DATA))
        scan([KUBERNETES_VALUE], data[2] ?? '', offset + (data.indices?.[2]?.[0] ?? 0), spans);
    offset += manifest.length;
  }
}

/** Most texts match no prefilter, and one search for all of them shows that sooner than a search for each. */
const ANY_PREFILTER = matchOfKeywords(new RegExp(FORMATS.map(({ prefilter }) => prefilter.source).join('|'), 'i'));

export function findInSyntax(text: string, spans: Span[]): void {
  if (ANY_PREFILTER(text, 0) !== -1)
    for (const format of FORMATS) if (format.prefilter.test(text)) scan([format], text, 0, spans);
  if (text.includes('kind: Secret')) findInManifests(text, spans);
}
