import { anyOf, type Span } from '../strings.js';
import { type SecretPattern, scan } from './patterns.js';
import { forLinesWith, matchOf, runOf } from './prefilter.js';
import { isLabel, isPlaceholder, looksLikePassword, looksRandom } from './values.js';

// Secrets that show by their own shape, with no name beside them.

// Unlike secretlint's, these also match a token that touches Chinese text or has an unusual length.
const KNOWN_TOKEN = anyOf(
  'sk-(?:ant|proj|or|svcacct|admin|live|test|lf)-[\\w-]{16,}',
  'sk-[A-Za-z0-9]{20,}',
  '[sr]k_(?:live|test)_\\w{12,}',
  '(?:gh[pousr]|github_pat|whsec|hf|npm|gsk|do[opr]_v1|shp(?:at|ss|ca|pa)|lin_api|sbp|sb_secret|glsa|glc|sntry[su]|rubygems|ntn|r8|nfp|lsv2_(?:pt|sk)|pscale_(?:tkn|pw))_\\w{20,}',
  '(?:gl(?:pat|rt|dt|ptt|cbt)|xox[abeoprs]|xapp|xai|pplx|GOCSPX|PMAK|NRAK|tskey|tvly|xkeysib|sq0(?:atp|csp)|pul)-[\\w-]{16,}',
  '(?:dckr_pat_|hv[sbr]\\.|dp\\.(?:pt|st|sa)\\.|ya29\\.|pypi-AgE|AGE-SECRET-KEY-1|ATATT3)[\\w=-]{20,}',
  '(?:dapi|key-|SK)[\\da-f]{32}\\b',
  '[\\da-f]{32}-us\\d{1,2}\\b',
  '(?:AKIA|ASIA)[A-Z0-9]{16}',
  'pat[A-Za-z\\d]{14}\\.[\\da-f]{64}',
  '[MNO][\\w-]{23,25}\\.[\\w-]{6}\\.[\\w-]{27,}',
  'AIza[\\w-]{30,}',
  '(?:bot)?\\d{8,10}:AA[\\w-]{30,}',
  'eyJ[\\w-]{8,4096}\\.[\\w-]{8,}\\.[\\w-]{4,}',
);

/** What stands before a random string that is public: a checksum, a public key, an id. */
const BEFORE_PUBLIC =
  /(?:\b(?:sha\d{1,3}|h1|md5)[:=-]|(?:ssh|ecdsa)-[\w@.-]+ |base64,|(?:\bid|_id|[a-z]Id|hash|digest|checksum|integrity|etag|nonce|cursor|fingerprint|address|pub(?:lic)?_?key|(?:page|next|continuation)_?token)\\?["']?(?: ?[:=]| is)? ?\\?["'`]?)$/i;
/** Ids with a prefix that names their type, content addresses of IPFS, and the opening of an SSH public key. */
const PUBLIC =
  /^(?:(?:srv)?toolu|msg|req|call|resp|run|thread|asst|file|chatcmpl|ses|prt|cus|price|prod|sub|pi|ch|evt|acct|dpl|prj|pk_(?:live|test)|sha\d{1,3})[_-]|^Qm\w{44}$|^12D3Koo|^AAAA[BCE]/;
/** The numbers of a drawing in SVG. */
const PATH_DATA = /^(?!.*[A-Za-z]{2})/;
/** Most random strings in a URL are the ids of documents. In these URLs, they are what gives access. */
const GRANTS_ACCESS = /hook|\/(?:reset|invite|verify|magic)|token|secret|key|auth|alchemy|infura|quiknode|[?&]code=/i;

function isBareSecret(value: string, { input, index }: RegExpExecArray): boolean {
  if (!looksRandom(value) || PUBLIC.test(value) || PATH_DATA.test(value)) return false;
  const before = input.slice(Math.max(0, index - 300), index);
  if (BEFORE_PUBLIC.test(before.slice(-40))) return false;
  const word = before.slice(before.search(/(?<![^\s"'`(<])[^\s"'`(<]*$/));
  if (/:\/\/|\w\.[a-z]{2,}\//.test(word)) return GRANTS_ACCESS.test(word);
  // A file's name, or a piece of a longer stretch of base64 that was judged as a whole.
  return !word.endsWith('/') && !/^\.[a-z]{2,4}\b/.test(input.slice(index + value.length, index + value.length + 6));
}

const PATTERNS: SecretPattern[] = [
  {
    pattern: new RegExp(`(?:(?<![A-Za-z0-9])|(?<=\\\\[nt]))(${KNOWN_TOKEN})`, 'dg'),
    accept: (value) => !isPlaceholder(value) && (/^A[KS]IA/.test(value) || !isLabel(value.slice(4))),
  },
  { pattern: /(?<![\w+-])([\w+-]{32,512})(?![\w+-])/dg, accept: isBareSecret },
  {
    pattern:
      /(?:hooks\.slack\.com\/\w+\/\w+\/\w+|\/webhooks?\/\d+|(?:infura\.io|alchemy\.com)\/v\d)\/([\w-]{20,128})/dg,
    accept: (value) => !isPlaceholder(value),
  },
];
const TOKEN_PREFILTER = runOf(/[\w+-]/, 20);

const BASE64: SecretPattern = {
  pattern: /(?<![\w+/.-])([A-Za-z\d+/]{40,128}={0,2})(?![\w+/.-])/dg,
  accept: (value, match) => value.length % 4 === 0 && isBareSecret(value, match),
};
const BASE64_PREFILTER = runOf(/[A-Za-z\d+/]/, 40);

/** A word with both cases, a digit and a symbol is a password wherever it stands. */
const STRONG_PASSWORD: SecretPattern = {
  pattern: /(?<![^\s"'`(])(?:\w{2,20}:)?([A-Za-z][\w!@#$%^&*+-]{7,39})(?=[.,;)]?(?:[\s"'`]|$))/dg,
  accept: (value) =>
    /[A-Z]/.test(value) &&
    /[a-z]{2}/.test(value) &&
    !/^[A-Z]{4,}#/.test(value) &&
    /[!@#$%^&*]/.test(value.replace(/\*+$|[*#%^][\d+-]+$|%[\dA-F]{2}|(?<![a-z]\d{2,4})!$/g, '')) &&
    looksLikePassword(value),
};
const SYMBOL_PREFILTER = matchOf(/\w[!@#$%^&*]/g);

const PUBLIC_PEM =
  /-----BEGIN (?:CERTIFICATE|[A-Z ]{0,8}PUBLIC KEY)[A-Z ]{0,8}-----(?:(?!-----)[\w+/=\s\\→]){0,12000}(?=-----END)/g;

export function findTokens(whole: string, spans: Span[]): void {
  const text = whole.includes('-----END') ? whole.replace(PUBLIC_PEM, (block) => ' '.repeat(block.length)) : whole;
  forLinesWith(TOKEN_PREFILTER, text, (line, start) => scan(PATTERNS, line, start, spans));
  forLinesWith(SYMBOL_PREFILTER, text, (line, start) => scan([STRONG_PASSWORD], line, start, spans));
  forLinesWith(BASE64_PREFILTER, text, (line, start) => scan([BASE64], line, start, spans));
}
