import { anyOf, type Span } from '../strings.js';
import { isCommit, isCommitAt } from './commits.js';
import { kindOf, NAME_PREFILTER, type SecretKind } from './names.js';
import { isExpression, isGenerated, isLabel, isPlaceholder, isSecretLike, isWords, mayBePassword } from './values.js';

// Finds a value that is given to a secret's name, in any language: first the name, then what links it to a value.

const MAX_NAME_CHARS = 64;
const NAME_CHARACTER = /[\w.-]/;

const GAP = '[ \\t]{0,60}';
const QUOTE = '\\\\?["\'`]';
/** A line end, also as JSON writes it, with the number that a file viewer puts before the next line. */
const NEXT_LINE = `${GAP}(?:\\r?\\n|\\\\n)(?: {0,8}\\d{1,6}[→\\t])?[+-]?${GAP}`;
const CLOSING = `(?:${QUOTE})?\\]?\\*{0,2}`;
const TYPE = `(?:: ?&?(?:'static )?[A-Za-z][\\w.]{0,20}(?:\\[\\w{0,12}\\])?\\??| string|\\[\\d{0,4}\\])`;

/** What may stand between a name and its value. After a `loose` link there is often something other than a value. */
const LINKS: { pattern: string; isLoose?: boolean }[] = [
  // The `value` that goes with a `name`: Kubernetes, ECS, CloudFormation, App.config.
  {
    pattern: `${CLOSING},?(?:${NEXT_LINE}|${GAP})(?:${QUOTE})?(?:Parameter|--)?value(?:${QUOTE})?(?:${GAP}[:=]| )${GAP}`,
  },
  { pattern: `</(?:key|name)>(?:${NEXT_LINE}|${GAP})<(?:string|value)>` },
  { pattern: `" \\{[^{}]{0,300}?\\bdefault${GAP}=${GAP}` },
  { pattern: `${CLOSING}:${GAP}[|>][-+]?${NEXT_LINE}` },
  { pattern: `${CLOSING}${TYPE}${GAP}=${GAP}(?=[a-z@]?${QUOTE})` },
  { pattern: `${CLOSING}\\)?${GAP}(?:\\|\\||\\?\\?|or|[!=]==?)${GAP}(?=${QUOTE})`, isLoose: true },
  { pattern: `${CLOSING}${GAP}[:=]${NEXT_LINE}(?=\\S{1,200}${GAP}(?:\\r?\\n|$))(?![\\w.-]{1,64}[:=])`, isLoose: true },
  { pattern: `${CLOSING}${GAP}(?::=|=>|\\?=|<-|:-(?! )|=(?!=)|:(?!:)|：)(?:\\*\\*(?= ))?${GAP}` },
  { pattern: `"?(?: [\\w:]{1,20}="[^"\\n]{0,200}"){0,3}>(?:<!\\[CDATA\\[)?(?=[^<\\n]{1,256}</)` },
  {
    pattern: `(?:\\(|\\]?${QUOTE}(?:\\]${QUOTE})?\\)?(?:,|\\.\\w{1,12}\\()${GAP}(?:default=)?)(?=[a-z]?${QUOTE})`,
    isLoose: true,
  },
  { pattern: `${CLOSING}(?: ${GAP}(?:[|│]|->|→)|[ \\t])${GAP}(?!-)`, isLoose: true },
];
const LINK = new RegExp(anyOf(...LINKS.map(({ pattern }) => `(${pattern})`)), 'iy');

/** A quoted value may be cut off by the end of its line. */
const QUOTED = /(?:[bruNf@]|String::from\()?(\\?["'`])((?:(?!\1)(?:\\.|[^\n])){1,1024})/dy;
const BARE = /(?:(?!\\[nr]|<\/|\]\]>)[^\s"'`\u3000-\uffff]){1,1024}/y;

interface Value extends Span {
  text: string;
  isQuoted: boolean;
}

/** Leaves out what belongs to the syntax around a value. */
function trimBare(word: string, before: string): string {
  let value = word;
  // Parameters of a URL or a connection string follow each other with no space.
  if (before === '?' || before === '&') value = value.replace(/[&#].*/, '');
  value = value.replace(/[;&,][A-Za-z][\w.-]{2,40}=.*/, '').replace(/(?<![.,;\\])[.,;\\]{1,2}$/, '');
  // Closing brackets that the value did not open.
  for (const pair of ['()', '{}', '[]', '()'])
    if (value.endsWith(pair.charAt(1)) && !value.includes(pair.charAt(0))) value = value.replace(/[)}\]]{1,4}$/, '');
  return value;
}

function valueAt(text: string, at: number, beforeName: string): Value | undefined {
  QUOTED.lastIndex = BARE.lastIndex = at;
  const [start, end] = QUOTED.exec(text)?.indices?.[2] ?? [];
  if (start !== undefined && end !== undefined) return { start, end, text: text.slice(start, end), isQuoted: true };
  const bare = trimBare(BARE.exec(text)?.[0] ?? '', beforeName);
  return bare ? { start: at, end: at + bare.length, text: bare, isQuoted: false } : undefined;
}

/** A label, a message or a description. */
const SPEAKS_OF_SECRET =
  /\b(?:pass ?(?:word|phrase|wort)s?|secrets?|tokens?|keys?|is|must|required|please|contraseña|passe|senha|kennwort|wachtwoord)\b/i;
/** The quote that seemed to open the value closed a string, as in `"password=" + value + "`. */
const BETWEEN_STRINGS = /^[\s,;)\]}]|^[+.] ?[\w$]|\$\{|\{\{/;

interface Surroundings {
  name: string;
  /** The link, and what follows the value on its line. */
  link: string;
  after: string;
  isLoose: boolean;
  /** The name opens its line, but for a keyword or a list mark. */
  opensLine: boolean;
}

function isPassword({ text, isQuoted }: Value, { name, link, after, isLoose, opensLine }: Surroundings): boolean {
  if (!mayBePassword(text) || /errors?\.|messages?\./i.test(name)) return false;
  const isFlag = name.startsWith('--') && /^[ =]$/.test(link);
  // "Pin" also means to fix a version, so only digits count.
  if (/pin$/i.test(name)) return /^\d{4,8}$/.test(text) && !isLoose;
  if (isQuoted) {
    if (BETWEEN_STRINGS.test(text) || /\P{ASCII}{3}|^(?:required|nullable|sometimes)\|/u.test(text)) return false;
    if (text.includes(' ')) return (!isLoose || isFlag) && !SPEAKS_OF_SECRET.test(text);
    if (!isLoose || isFlag) return !(isWords(text) && /[a-z](?:Password|Secret)|[_.](?:password|secret)/.test(text));
    if (link.includes(',') && /^[a-z]+\d$/.test(text) && text.length < 7) return false;
    return isSecretLike(text) || /^(?:PASSWORD |set\w+\()$/.test(name + link);
  }
  const isVariable = link === '=' && name === name.toUpperCase();
  // In a shell the value cannot be a function call, but in Python it can.
  if (isVariable || (isFlag && link === '=')) return !isExpression(text) || !/[.()[\]]$|^\w+\.\w+$|\.env\./.test(text);
  if (isExpression(text)) return false;
  if (/^\d+$/.test(text)) return !isLoose && text.length >= 6;
  // Where no code can stand, a plain word is a password too. A sentence about a flag goes on after it.
  const isData = />$|value/i.test(link) || (isFlag && /^(?:$|\s*(?:$|[-\\|;&`]))/.test(after));
  if (isData && /^[a-z]{6,}$/.test(text)) return true;
  if (isLoose) return isSecretLike(text) && isLooseValue(text, name);
  // In code, a name that has a digit is as likely as a password.
  if (/^[,;)]/.test(after) && /^[a-z]+(?:[A-Z][a-z]+)*\d$/.test(text) && SPEAKS_OF_SECRET.test(text.slice(0, -1)))
    return false;
  if (!isWords(text)) return isSecretLike(text) || /^[a-z]{2,4}\d{1,3}$/.test(text);
  if (/^[A-Za-z]+(?:-[A-Za-z]+){2,}$/.test(text)) return !/secret$/i.test(name);
  // A plain word is a password in a settings file, where it ends the line, and in a connection string.
  return (
    /^[a-z]{6,}$/.test(text) && ((opensLine && /^\s*(?:#|$)/.test(after)) || (link === '=' && !/^[,)]/.test(after)))
  );
}

/** After a mere space there may be the name of a secret, as in `get secret db-2024`, or a commit. */
const isLooseValue = (text: string, name: string): boolean =>
  name.startsWith('--')
    ? !/^\w+=[^=]/.test(text)
    : !isCommit(text) &&
      !/^[([{#]|^[\w.-]+[=:]|[*:]$/.test(text) &&
      (/pass|pw|psk|masterauth/i.test(name) || !isLabel(text));

function isToken({ text, isQuoted }: Value, { name, link, isLoose }: Surroundings): boolean {
  if (isPlaceholder(text) || /\s/.test(text) || BETWEEN_STRINGS.test(text)) return false;
  if (isLoose) return isSecretLike(text) && isLooseValue(text, name) && (name.startsWith('--') || isGenerated(text));
  const isVariable = link === '=' && name === name.toUpperCase();
  if (isVariable) return text.length >= 8 && mayBePassword(text) && !isExpression(text);
  return isSecretLike(text) && (isQuoted || (text.length >= 8 && !/^[a-z]+(?:Token|Key)\d$/.test(text)));
}

function isKey({ text }: Value, { name, link, isLoose }: Surroundings): boolean {
  // A publishable key, the key of a stored file, or a cache key, which is words and then a hash.
  if (/^pk[_-]|\/.*\.[a-z]{2,7}$|^(?:[A-Za-z]{3,12}\d{0,2}-){2,}[\da-f]{32,}$/.test(text)) return false;
  if (/_(?:AUTH|COOKIE|SALT)$/.test(name) && /[=:,]/.test(link))
    return (
      text.length >= 8 &&
      mayBePassword(text.replace(/^\w+\//, '')) &&
      !isExpression(text) &&
      (!isWords(text) || /^[A-Z]{16,}$/.test(text))
    );
  if (!isSecretLike(text) || !isGenerated(text) || /^(?!base64:|hex:)[A-Za-z]+:|^(?:sha\d{3}|SHA256)[:-]/.test(text))
    return false;
  if (isLoose && !isLooseValue(text, name)) return false;
  // A list's `key` is often a UUID.
  return name.toLowerCase() !== 'key' || !/^[\da-f]{8}-[\da-f]{4}-/i.test(text);
}

const IS_SECRET: Record<SecretKind, (value: Value, surroundings: Surroundings) => boolean> = {
  password: isPassword,
  token: isToken,
  key: isKey,
};

const LINE_OPENING = /(?:^|\n|\\n|→)[ \t]*(?:[-+] *|export +)?$/;

const NAME_OPENING = /(?:^|[\n{,"]|user\w*: \S+)[ \t]*$/i;

/** Before a name, it shows that what follows is not the secret: a hash of it, its address, or a template's filter. */
const ABOUT_IT = /(?:\b(?:checksum|hash|sha256)\/|\barn:[\w:-]{1,80}:|\{\{-? ?)$/;

function secretAfter(text: string, { start, end }: Span): Value | undefined {
  LINK.lastIndex = end;
  const link = LINK.exec(text);
  const name = text.slice(start, end);
  const kind = link && kindOf(name);
  if (!link || !kind) return undefined;
  // A test runner prints "PASS: name", and "pass" is also a verb.
  if (/^pass$/i.test(name) && !/^(?:\\?["']\]?)?\s*=/.test(link[0])) {
    if (!/^["']?:\s*$/.test(link[0]) || text[start - 1] === "'") return undefined;
    if (!NAME_OPENING.test(text.slice(Math.max(0, start - 24), start))) return undefined;
    if (name !== 'pass' && !/["']/.test(text[LINK.lastIndex] ?? '')) return undefined;
  }
  if (ABOUT_IT.test(text.slice(Math.max(0, start - 100), start))) return undefined;
  const value = valueAt(text, LINK.lastIndex, text[start - 1] ?? '');
  if (!value || (/^(?:OLD)?PWD$/.test(name) && value.text.startsWith('/'))) return undefined;
  if (/^(?:token|password)$/.test(name) && link[0] === ': ' && isCommitAt(text, value)) return undefined;
  const surroundings = {
    name,
    link: link[0],
    after: text.slice(value.end, value.end + 40).split(/\n|\\n/)[0] ?? '',
    isLoose: LINKS.some(({ isLoose }, at) => isLoose && link[at + 1] !== undefined),
    opensLine: LINE_OPENING.test(text.slice(Math.max(0, start - 24), start)),
  };
  return IS_SECRET[kind](value, surroundings) ? value : undefined;
}

/** The whole name around a position. */
function nameAround(text: string, at: number): Span {
  let start = at;
  let end = at;
  while (at - start < MAX_NAME_CHARS && NAME_CHARACTER.test(text[start - 1] ?? '')) start--;
  while (end - at < MAX_NAME_CHARS && NAME_CHARACTER.test(text[end] ?? '')) end++;
  // The "n" of a line end in JSON.
  return { start: text[start - 1] === '\\' && text[start] === 'n' ? start + 1 : start, end };
}

export function findAssigned(text: string, spans: Span[]): void {
  let at = NAME_PREFILTER(text, 0);
  while (at !== -1) {
    const name = nameAround(text, at);
    const value = text[name.end - 1] === '.' ? undefined : secretAfter(text, name);
    if (value) spans.push({ start: value.start, end: value.end });
    at = NAME_PREFILTER(text, value?.end ?? name.end);
  }
}
