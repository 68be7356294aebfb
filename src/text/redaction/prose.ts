import { anyOf, type Span } from '../strings.js';
import { isCommit, isCommitAt } from './commits.js';
import { matchOfKeywords } from './keyword-prefilter.js';
import { type SecretPattern, scan } from './patterns.js';
import { forLinesWith } from './prefilter.js';
import { isGenerated, isLabel, isSecretLike, looksLikePassword, mayBePassword } from './values.js';

// Secrets that a sentence gives away.

const PASSWORD = `(?<![A-Za-z])${anyOf('pass ?(?:word|phrase|code)', 'passwd', 'pwd?', 'passwort', 'kennwort', 'contraseña', 'senha', 'mot de passe', 'wachtwoord', 'пароль')}`;
const TOKEN = `(?<![A-Za-z])${anyOf('secret', 'token', '(?:api|access|secret|private|auth|signing|encryption|license|master)[ _-]?key')}`;
const CJK_NAMES = '密码|密碼|密钥|密鑰|秘钥|金鑰|口令|令牌|パスワード|トークン|シークレット|APIキー|비밀번호|토큰';
const CJK_NAME = anyOf(CJK_NAMES);

/** It ends before the punctuation of its sentence. */
const VALUE = '[*"\'`“「]{0,2}([^\\s"\'`“”\\u3000-\\uffff]{3,255}[^\\s"\'`“”.,;:?)*\\u3000-\\uffff])';
/** Such as " for db.example.com" or " of the admin user". */
const OWNER = '(?: (?:for|of|to|on|in|at|from|I|we|you|für|de|del|do|da|du|от|для)(?: [^\\s,]{1,60}(?<![.!?])){1,6}?)?';
const IS = `(?:(?: (?:is|was|will be|should be|ist|lautet|es|est|é|=|-|—)|['’]s)(?: (?:now|still|just|actually|currently|always|set to))?:?|:) `;
const SETS = '\\b(?:set|reset|chang|updat|rotat|switch)\\w{0,4}';

const isCommitIn = (value: string, { input, index }: RegExpExecArray): boolean => {
  const start = input.indexOf(value, index);
  return isCommitAt(input, { start, end: start + value.length });
};

const isPassword = (value: string, match: RegExpExecArray): boolean =>
  !isCommitIn(value, match) &&
  (isSecretLike(value) || /^\d{6,}$|^[a-z]{4,}(?:-[a-z]{4,}){2,}$|^[A-Za-z]{20,}$/.test(value));
const isToken = (value: string, match: RegExpExecArray): boolean =>
  !isCommitIn(value, match) && isSecretLike(value) && !isLabel(value);

const pattern = (source: string): RegExp => new RegExp(source, 'dgi');

const PATTERNS: SecretPattern[] = [
  { pattern: pattern(`(?:${PASSWORD}|\\bpass(?= is ))${OWNER}${IS}${VALUE}`), accept: isPassword },
  {
    pattern: pattern(`${PASSWORD}${OWNER} (?:is|was)(?: now)?:? ["'“]([^"'”\\n]{4,128})["'”]`),
    accept: mayBePassword,
  },
  { pattern: pattern(`${TOKEN}${OWNER}${IS}${VALUE}`), accept: isToken },
  {
    pattern: pattern(
      `(?:${SETS}(?: \\S{1,40}){0,4}? ${PASSWORD}${OWNER}|${PASSWORD}(?: \\w{1,8}){0,2} ${SETS}) to:? ${VALUE}`,
    ),
    accept: isPassword,
  },
  { pattern: pattern(`${SETS}(?: \\S{1,40}){0,4}? ${TOKEN}${OWNER} to:? ${VALUE}`), accept: isToken },
  {
    pattern: pattern(
      `(?<!\\S)${VALUE}["'\`]? (?:as|is|for) (?:the|my|our|your|an?) (?:\\w{1,20} ){0,2}${PASSWORD}(?! \\w{4})`,
    ),
    accept: (value, match) => isSecretLike(value) && isPassword(value, match),
  },
  {
    pattern: pattern(
      `(?<!\\S)${VALUE}["'\`]? (?:as|is) (?:the|my|our|your|an?) (?:\\w{1,20} ){0,2}(?:${TOKEN}|key)\\b`,
    ),
    accept: (value, match) => isGenerated(value) && isToken(value, match),
  },
  // A user and a password, as in "log in with admin / hunter2".
  {
    pattern: pattern(
      `\\b(?:creds|credentials|log ?in|sign in)\\b(?: [a-z]{1,12}){0,4}:? \`?[\\w.@+-]{2,40}\`?(?: / |[/:](?!/))${VALUE}`,
    ),
    accept: (value) => isSecretLike(value) && /[A-Za-z]{2}/.test(value),
  },
  {
    pattern: pattern(
      `(?:${CJK_NAME}|token|key|password) ?(?:就是|是|为|為|(?:改成|改为|改為|换成|換成|设为|设置为|設為)了?|は|を|는|은|[：])[:： 、]{0,2}${VALUE}`,
    ),
    accept: isPassword,
  },
  { pattern: pattern(`${CJK_NAME}[:= ]{0,3}${VALUE}`), accept: isPassword },
  // "user deploy, pass hunter2"
  { pattern: pattern(`\\buser(?:name)?:? \\S{1,40} (?:and )?pass:? ${VALUE}`), accept: looksLikePassword },
  { pattern: /\bPIN(?: code)?(?: (?:for|of)(?: \S{1,30}){1,4}?)? is:? (\d{4,8})\b/dg },
  // Whatever the words between, what looks like a password soon after that word is one.
  {
    pattern: pattern(
      `(?:${PASSWORD}|\\bcreds|\\bcredentials|\\bauth(?= \\w{1,30}:))(?![\\w./-])(?=[^\\n]{0,80}?(?:\\bis|:|\\bto|\\buse|\\btry|->|—| -) ?["'\`]?(?<![\\w/])(?=\\S{0,63}\\d)([\\w!@#$%^&*+-]{8,64})["'\`]?(?:[.,;)]?(?:\\s|$)))`,
    ),
    accept: (value, match) => looksLikePassword(value) && !/^test|_.*_/i.test(value) && !isCommitIn(value, match),
  },
  // A generated value, a few words after the name.
  {
    pattern: pattern(
      `(?:${PASSWORD}|${TOKEN}|\\bkey(?= is|:)|${CJK_NAME})(?![\\w-])[^\\n\\d]{0,40}?(?<![\\w/.:@#=+-])([A-Za-z\\d]{24,512})(?![\\w/-]|\\.\\w)`,
    ),
    accept: (value, match) =>
      isGenerated(value) &&
      (value.match(/\d+/g)?.length ?? 0) >= 3 &&
      !/\b(?:sha\d*|hash|digest|checksum|id|commit|fingerprint|address|0x[\da-f]{40})\b/i.test(match[0]) &&
      !(isCommit(value) && (isCommitIn(value, match) || !/^\S+(?: key)?(?: is)?:? \W?\w+$/.test(match[0]))),
  },
];

/** What follows the word shows that it is not part of an identifier, a path or a call. */
const ENDS_NAME = '(?![\\w"(,=/-])';
const PREFILTER = matchOfKeywords(
  new RegExp(
    `pass(?: ?[wpc]| is)|user(?:name)?:? \\S{1,40} (?:and )?pass|\\bpwd?\\b|secret${ENDS_NAME}|token${ENDS_NAME}|key${ENDS_NAME}|\\bcred|\\bpin |auth \\w{1,30}:|log ?in |sign in|kennwort|contraseña|senha|de passe|wachtwoord|пароль|${CJK_NAMES}`,
    'i',
  ),
);

export const findInProse = (text: string, spans: Span[]): void =>
  forLinesWith(PREFILTER, text, (line, start) => scan(PATTERNS, line, start, spans));
