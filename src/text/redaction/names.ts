import { wordSet } from '../strings.js';
import { matchOfKeywords } from './keyword-prefilter.js';

/**
 * What a name says of its value. A person chooses a `password`, so it may look like anything. A `token` is no plain
 * word. A `key` is as often the key of a table or a cache, and counts only if its value was generated.
 */
export type SecretKind = 'password' | 'token' | 'key';

/** Every name for which `kindOf` returns a kind contains one of these. */
export const NAME_PREFILTER = matchOfKeywords(
  /pass|pw|secret|token|key|cred|auth|psk|salt|pepper|cookie|mnemonic|_pat\b|\bpin\b|_pin\b|sig=|signature=/i,
);

const PASSWORD =
  /(?:passw(?:or)?d|passphrase|passcode|secret|mnemonic)$|^(?:db|my|user|admin|root|ssh|smtp|ftp|key|store|require|new|old|bind|sudo|mail|auth|proxy|ldap|wifi|sql|mysql|pg)?(?:pass|pwd?)$|^(?:psk|masterauth|pin)$/;
const TOKEN = /(?:token|apikey|secretkey|accesskey|authkey)$|^(?:credentials?|creds|pat)$/;
const KEY = /key$|^(?:auth|authorization|salt|pepper|cookie|sig|signature|keys|tokens|secrets|passwords)$/;

/** Words before "key" that make it a credential. */
const OF_SECRET_KEY = wordSet(
  'api access secret private auth signing encryption license master account deploy app subscription shared admin service',
);
/** Words before "key" that show it is no credential. */
const OF_OTHER_KEY = wordSet(
  `public pub publishable host primary foreign partition sort range hash cache idempotency routing object row storage s3
   dedupe dedup lookup index query gpg site translation message group project issue lock unique shard file item`,
);
/** Words before "token" that make it a position or a piece of text. */
const OF_OTHER_TOKEN = wordSet('page next continuation pagination sync cancellation eos bos pad unk sep mask design');
/** Words after the secret's word that name a property of the secret, and not the secret itself. */
const ABOUT = wordSet(
  `file files path dir url uri endpoint host name names id ids arn ref type kind format header prefix suffix field label
   length len size count min max limit ttl expiry expires expiration lifetime timeout age at date time version policy
   regex pattern rule rules strength hint error message msg text title placeholder input reset required enabled method
   mode provider algorithm encryption encoding encoder hasher authentication store manager command cmd env var usage
   budget rate index source scope scopes address fingerprint changed stdin through helper service selector class style`,
);

const WORDS = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;

function kindOfWord(word: string, before: string): SecretKind | undefined {
  if (PASSWORD.test(word)) return 'password';
  if (TOKEN.test(word)) return OF_OTHER_TOKEN.has(before) ? undefined : 'token';
  if (word === 'keys' && before !== 'api') return undefined;
  if (word !== 'key')
    return KEY.test(word) && !/^(?:pub|public|hot|mon|partition|signing)key$/.test(word) ? 'key' : undefined;
  if (before === 'secret') return 'password';
  return OF_SECRET_KEY.has(before) ? 'token' : OF_OTHER_KEY.has(before) ? undefined : 'key';
}

/** For a name in any style: `DB_PASSWORD_PROD`, `clientSecret`, `--target-token`. */
export function kindOf(name: string): SecretKind | undefined {
  const words = (name.match(WORDS) ?? []).map((word) => word.toLowerCase());
  if (words.join(' ').includes('public key')) return undefined;
  // Vault's name for an AppRole's password. Elsewhere it is a secret's name, which is not generated.
  if (words.slice(-2).join('') === 'secretid') return 'key';
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] ?? '';
    if (ABOUT.has(word)) return undefined;
    const kind = kindOfWord(word, words[at - 1] ?? '');
    if (!kind) continue;
    // A last word that is not known may be a stage, as in DB_PASSWORD_PROD, or may change the sense, as in tokenBucket.
    if (at === words.length - 1 || name === name.toUpperCase()) return kind;
    return kind === 'password' && word !== 'pass' ? 'token' : 'key';
  }
  return undefined;
}
