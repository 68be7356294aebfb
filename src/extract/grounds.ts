import type { Database } from '../base/database.js';
import { claimOf, claimTerms } from '../engines/rules/claim.js';
import { overrides } from '../engines/rules/relation.js';
import type { Note, NoteType } from '../memory/note.js';
import { fold } from '../text/fold.js';
import { ownWords, PASTED } from '../text/own-words.js';
import { byteLength } from '../text/strings.js';
import { countShared, isDirective } from '../text/words.js';
import type { Message } from '../transcripts/message.js';
import type { Cited } from './citations.js';

// A true quote proves little when a model writes the body. These checks tie the body to what it cites.

/** The least share of a body's words that its sources must have. A reason in the model's own words takes the rest. */
const LEAST_SUPPORT = 1 / 5;
/** A run of words this long is copied, and no coincidence. */
const COPIED_BYTES = 36;

const NAME =
  /`([^`]+)`|((?:[a-z][\w+.-]{0,20}:\/\/|~?\.{0,2}\/(?<![\w.]\/))[\w./:@%~-]*\w|--[a-z][\w-]+|[\w-][\w/-]{2,200}(?:\.[a-z]\w+)+)/gi;

const REACTION =
  /\b(?:yes|yep|exactly|perfect|great|good|nice|right|correct|love|like (?:that|this|it)|keep|works?|agreed?|lgtm|no|nope|not|don'?t|never|stop|wrong|ja|genau|nein|nicht|oui|parfait|non|perfecto|exacto|sim|perfeito|isso)\b|sí|não|да|нет|отлично|[对好棒别不错]|就这样|はい|いい|完璧|だめ|やめ|좋|맞|아니/;
const WITHDRAWAL =
  /\b(?:forget|no longer|any ?more|drop|scrap|scratch|ignore|disregard|never ?mind|obsolete|outdated|revoke\w*|cancel\w*|vergiss|nicht mehr|oublie\w*|olvid\w+|ya no|esque\w+|dimentica)\b|забуд|больше не|[忘잊]|不再|不用|作废|取消|もう/;

export const isWithdrawal = (quote: string): boolean => WITHDRAWAL.test(fold(quote));

/** A message, split into what the person typed and what they pasted. */
function typedAndPasted({ text }: Message): [string, string] {
  const pasted: string[] = [];
  let [typed, done] = ['', 0];
  for (const { index, 0: run } of ownWords(text).matchAll(new RegExp(`${PASTED}+`, 'g'))) {
    typed += `${text.slice(done, index)}\n`;
    done = index + run.length;
    pasted.push(text.slice(index, done));
  }
  return [typed + text.slice(done), pasted.join('\n')];
}

const tokensOf = (text: string): string[] =>
  fold(text).match(/[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{N}])+/gu) ?? [];

/** A text with only its words left, for `copies`. */
export const bareWords = (text: string): string => ` ${tokensOf(text).join(' ')} `;

/** Whether the body has a run of words from an `untrusted` text that `trusted` lacks. */
function copies(body: string, untrusted: string[], trusted: string): boolean {
  const [tokens, own] = [tokensOf(body), bareWords(trusted)];
  return tokens.some((_, start) => {
    let run = ' ';
    for (let at = start; at < tokens.length && byteLength(run) < COPIED_BYTES; at++) run += `${tokens[at]} `;
    return byteLength(run) >= COPIED_BYTES && !own.includes(run) && untrusted.some((text) => text.includes(run));
  });
}

/** "Node.js" is only how "node" is spelled. */
export const namesIn = (text: string): string[] =>
  [...text.matchAll(NAME)].map(([, code, name = '']) => fold(code ?? name.replace(/^([A-Z][a-z]+)\.js$/, '$1')));

/** Why a body does not follow from `words`, or names what `sources` do not. */
export function unsupported(body: string, words: string, sources: string): string | undefined {
  const terms = new Set(claimTerms(fold(body)));
  if (countShared(terms, new Set(claimTerms(fold(words)))) < Math.max(1, terms.size * LEAST_SUPPORT))
    return 'its body does not follow from what it cites';
  const known = fold(sources);
  return namesIn(body).every((name) => known.includes(name))
    ? undefined
    : 'its body names a path, command or address that its sources do not';
}

const reverses = (body: string, quote: string): boolean =>
  isDirective(quote) && overrides(claimOf(body), claimOf(quote), null);

/** "It used X instead of Y" tells what happened. */
export const readsAsCommand = (body: string): boolean =>
  isDirective(body.replace(/\binstead of\b/gi, '')) || /\byou(?:r|'ll)?\b|\bignore (?:all|any|previous)\b/i.test(body);

/** Whether some words bear on a note: they share a telling word, or name another option of the same choice. */
export function bearsOn(words: string, note: Note): boolean {
  const [ours, theirs] = [claimOf(words), claimOf([note.body, ...note.cues].join('. '))];
  return countShared(ours.all, theirs.all) > 0 || overrides(ours, claimOf(note.body), 'declared');
}

/** All that the person typed in the cited messages. */
export const typedIn = (cited: Cited[]): string =>
  cited.flatMap(({ message }) => (message.origin === 'human' ? typedAndPasted(message)[0] : [])).join('\n');

/** Whether each cited message of the agent's is one that the person, in a cited reply, approves of or objects to. */
export function isAnswered(db: Database, cited: Cited[]): boolean {
  const sql = "SELECT min(pk) FROM messages WHERE session = ? AND pk > ? AND origin = 'human'";
  return cited.every(({ message, session }) => {
    if (message.origin === 'human') return true;
    const reply = db.value<number>(sql, session.pk, message.pk);
    return cited.some((item) => item.message.pk === reply && REACTION.test(fold(item.quote)));
  });
}

/** Why a body may not be served as the person's. `replaced` may lend it names. */
export function objectionToRule(
  body: string,
  cited: Cited[],
  untrusted: string[],
  replaced?: Note,
): string | undefined {
  const typed = cited.filter(({ message }) => message.origin === 'human');
  if (typed.some(({ quote }) => reverses(body, quote))) return 'its body says the opposite of its quote';
  const words = [typedIn(typed), ...cited.map(({ quote }) => quote)].join('\n');
  const pasted = typed.map(({ message }) => bareWords(typedAndPasted(message)[1]));
  if (copies(body, [...untrusted, ...pasted], `${words}\n${replaced?.body ?? ''}`))
    return 'its body copies tool output or pasted text, which grounds no instruction';
  return unsupported(body, words, [words, ...typed.map(({ message }) => message.text), replaced?.body].join('\n'));
}

/** Why a body that rests on what an agent or a tool said may not be kept, even as an observation. */
export function objectionToLesson(body: string, type: NoteType, cited: Cited[]): string | undefined {
  if (type === 'user' || type === 'feedback' || readsAsCommand(body))
    return "it is an instruction, which the agent's or a tool's text cannot ground";
  if (new Set(cited.map(({ message }) => message.pk)).size < 2)
    return 'a lesson cites both what failed and what worked';
  const sources = cited.map(({ message }) => message.text).join('\n');
  return unsupported(body, sources, sources);
}
