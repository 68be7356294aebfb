import { anyOf, type Span } from '../strings.js';
import { ARGUMENT, type SecretPattern, scan } from './patterns.js';
import { forLinesWith, matchOf } from './prefilter.js';
import { isSecretLike, isWords, mayBePassword } from './values.js';

// Programs that take a secret by position, or under a flag that means something else to other programs.

/** Some arguments of the same command. */
const ARGUMENTS = '(?: (?:(?! [|;]| &&)[^\\n]){0,200}?)?';
const WORD = `(?:"[^"\\n]{0,80}"|'[^'\\n]{0,80}'|[^\\s-]\\S{0,79})`;
const flag = (flags: string): string => `${ARGUMENTS} (?:${flags})[ =]?`;

/** A program, and what stands between its name and the secret. */
const BEFORE_SECRET: [program: string, between: string][] = [
  ['(?:mysql|mariadb)[a-z-]{0,7}|7za?|(?:un)?rar', `${ARGUMENTS} -p`],
  ['(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|oc|cf) (?:login|auth)', flag('-p')],
  ['sshpass', ' (?:-\\w )?-p ?'],
  [
    'mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|twine upload|security (?:add|unlock)-\\w+',
    flag('-p(?= )'),
  ],
  ['sqlcmd|bcp|osql|isql|(?:un)?zip|mosquitto_[ps]ub|ipmitool|ssh-keygen', flag('-P')],
  ['ssh-keygen', flag('-N')],
  ['(?:redis|valkey|keydb)-cli', flag('-a')],
  ['ldap[a-z]{3,6}|security add-\\w+-password', flag('-w')],
  ['openssl', `${ARGUMENTS} (?:-k |["']?pass:)`],
  ['snmp[a-z]{3,8}', flag('-[cAX](?= )')],
  ['htpasswd|mosquitto_passwd', ` -[a-zA-Z]{0,3}b[a-zA-Z]{0,3}(?: ${WORD}){1,2} (?=\\S+(?:$|\\s*[|>;&]))`],
  ['rabbitmqctl', ` (?:add_user|change_password) ${WORD} `],
  ['mysqladmin', `${ARGUMENTS} password `],
  ['gh secret set', flag('-b|--body')],
  ['vault', ' (?:login|operator unseal) (?!\\w+=)'],
  ['ConvertTo-SecureString', ' (?:-String |-AsPlainText (?:-Force )?)?'],
  ['net use', `${ARGUMENTS} /user:${WORD} `],
  ['snmp-server', ' community '],
  ['sudo -S', `${ARGUMENTS} <<< ?`],
  ['net user', ` ${WORD} (?![/*])`],
  ['mc (?:alias set|config host add)', `(?: ${WORD}){3} `],
  ['nuget push', flag('-k')],
  ['ACL SETUSER', `${ARGUMENTS} >`],
  ['poetry config', ` (?:http-basic\\.\\S{1,60} ${WORD}|pypi-token\\.\\S{1,60}) `],
  ['wpa_passphrase', ` ${WORD} `],
];

/** The same, for a secret that follows a user's name in one argument. */
const AFTER_USER: [program: string, between: string][] = [
  [
    'curl|etcdctl|wget|https?|xh|lftp',
    `${ARGUMENTS} (?:-[a-zA-Z]{0,3}[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?[\\w.@\\\\/-]{0,64}[:,]`,
  ],
  ['smbclient|rpcclient', `${ARGUMENTS} -U ?["']?[\\w.@\\\\/-]{1,64}%`],
];

const READS_SECRET = anyOf(
  'sudo -S',
  '--password-stdin',
  '--with-token',
  'passwd --stdin',
  '--passphrase-fd',
  'secret (?:put|create|set)',
);
const accept = (value: string, match: RegExpExecArray): boolean =>
  // A sentence about the command has plain words after its flags too, but then goes on.
  mayBePassword(value) &&
  (!isWords(value) || !/^ [a-z]+ [a-z]+ [a-z]+\b/.test(match.input.slice(match.index + match[0].length)));

const PATTERNS: SecretPattern[] = [
  ...BEFORE_SECRET.map(([program, between]) => `\\b(?:${program})(?:\\.exe)?${between}${ARGUMENT}`),
  ...AFTER_USER.map(([program, between]) => `\\b(?:${program})${between}([^\\s"'\`]{1,256})`),
  `^\\s{0,16}(?:-u|--user) ["']?[A-Za-z][\\w.@-]{0,64}:([^\\s"']{4,256})`,
  '\\b(?:sqlplus|expdp|impdp|rman target)(?: -\\w)? \\w{1,30}/([^\\s@]{1,64})',
  `\\b(?:echo|printf)(?: -n)? ${ARGUMENT} ?\\|[^\\n|]{0,160}?${READS_SECRET}`,
  `\\b(?:echo|printf)(?: -n)? ${ARGUMENT} ?>{1,2} ?\\S{0,100}(?:pass(?:w(?:or)?d)?|secret|token)(?:\\.txt)?(?!\\S)`,
  `\\becho ["']?[\\w.-]{1,32}:([^\\s"']{1,128})["']? ?\\| ?(?:sudo )?chpasswd`,
].map((source) => ({ pattern: new RegExp(source, 'dg'), accept }));

const PROGRAM = new RegExp(
  anyOf(
    ...[...BEFORE_SECRET, ...AFTER_USER].map(([program]) => `\\b(?:${program})[ .]`),
    'sqlplus|..pdp|rman|echo |printf |^\\s*-',
  ),
);
/** A flag, or one of the programs that need none. */
const PREFILTER = matchOf(
  / -[-a-zA-Z]|passw|vault |sqlplus|pdp |rman t|net use|wpa_p|mc [ac]|SETUSER|snmp-s| \/p[: ]|SecureS|add_user|secret [pcs]|poetry c|> ?\S{0,100}(?:pass|secret|token)/g,
);

/** For any other program: `-p` beside a user's name is seldom a port, if it looks like none. */
const BESIDE_USER: SecretPattern = {
  pattern: new RegExp(` (?:-[pPw] ?|/p[: ])${ARGUMENT}`, 'dg'),
  accept: (value, match) =>
    /^ \S+[: ]/.test(match[0]) && !/^\w+=|^\/|^[\d.:-]+(?:\/\w+)?$/.test(value) && isSecretLike(value),
};
const NAMES_USER = / (?:-[uU] ?\w|--user(?:name)?\b|\/[uf][: ])|\blogin\b/;

export function findInCommands(text: string, spans: Span[]): void {
  forLinesWith(PREFILTER, text, (line, start) => {
    if (PROGRAM.test(line)) scan(PATTERNS, line, start, spans);
    // To MySQL, a word after `-p` and a space is the database.
    if (NAMES_USER.test(line) && !/\b(?:mysql|mariadb)/.test(line)) scan([BESIDE_USER], line, start, spans);
  });
}
