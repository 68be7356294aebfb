import { findStatements } from '../learn/extractors/rules/statements.js';
import { maskPasted } from '../text/pasted.js';
import { sentencesOf } from '../text/sentences.js';
import { isDirective } from '../text/words.js';
import { memoize, unique } from '../util/collections.js';
import { estimateTextTokens, truncateToTokens } from './tokens.js';

const LABEL_TOKENS = 4;
const NOTICE_TOKENS = 15;
const MIN_TOKENS = 30;
const MAX_RULE_CHARS = 500;

export interface UserMessage {
  /** `user`, unless it is context that the conversation began with. */
  label: string;
  text: string;
}

export interface Quoted {
  text: string;
  /** How many tokens of these messages had no room. */
  lostTokens: (messages: UserMessage[]) => number;
}

const sizeOf = memoize(({ text }: UserMessage) => estimateTextTokens(text));

/** The sentences that give standing rules. It errs towards too many, since a missed one would be broken by the agent. */
function rulesIn(text: string): string[] {
  const directives = sentencesOf(maskPasted(text))
    .map(({ start, end, ending }) => text.slice(start, end + (/^[.!。！]/.test(ending) ? 1 : 0)))
    .filter((sentence) => sentence.length <= MAX_RULE_CHARS && isDirective(sentence));
  const statements = findStatements(text).flatMap((finding) => (finding.kind === 'reject' ? [] : finding.quote));
  return unique([...directives, ...statements.filter((quote) => !directives.some((rule) => rule.includes(quote)))]);
}

/** A long paste is read in sections of whole lines, to bound the memory. */
const rulesOf = memoize(({ text }: UserMessage) =>
  unique((text.match(/[\s\S]{1,100000}(?:\n|$)|[\s\S]{1,100000}/g) ?? []).flatMap(rulesIn)),
);

/** People say what they want before or after what they paste, so both ends stay. */
function shorten(text: string, tokens: number, rules: string[]): string {
  if (estimateTextTokens(text) <= tokens) return text;
  const head = truncateToTokens(text, Math.floor((tokens * 2) / 3));
  const reversed = (part: string): string => [...part].reverse().join('');
  const tail =
    tokens > 0 ? reversed(truncateToTokens(reversed(text.slice(-tokens * 4)), Math.floor(tokens / 3) - 2)) : '';
  return [head, ...rules.filter((rule) => !head.includes(rule) && !tail.includes(rule)), tail]
    .filter(Boolean)
    .join(' […] ');
}

/** The largest share that each message can have, when short ones leave what they do not need to the others. */
function evenShare(sizes: number[], room: number): number {
  let left = room;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Rules may take most of the room: first those of the opening message, then from the newest back. */
function chooseRules(byPriority: UserMessage[], room: number): { rules: Map<UserMessage, string[]>; tokens: number } {
  const rules = new Map<UserMessage, string[]>();
  const seen = new Set<string>();
  let tokens = 0;
  for (const message of byPriority) {
    for (const rule of rulesOf(message)) {
      const cost = estimateTextTokens(rule) + 2 * LABEL_TOKENS;
      if (seen.has(rule) || tokens + cost > room) continue;
      seen.add(rule);
      tokens += cost;
      rules.set(message, [...(rules.get(message) ?? []), rule]);
    }
  }
  return { rules, tokens };
}

/** What each message may take beside its rules. The opening one sets the task, so it may have a third. */
function chooseShares([first, ...others]: UserMessage[], room: number): Map<UserMessage, number> {
  if (!first) return new Map();
  const costOf = (message: UserMessage): number => sizeOf(message) + LABEL_TOKENS;
  const even = evenShare([first, ...others].map(costOf), room);
  const firstShare = Math.min(costOf(first), Math.max(Math.floor(room / 3), even));
  let left = room - firstShare;
  const share = Math.max(MIN_TOKENS, evenShare(others.map(costOf), left));
  const shares = new Map([[first, firstShare]]);
  for (const message of others) {
    const taken = Math.min(costOf(message), share);
    if (taken > left) continue;
    shares.set(message, taken);
    left -= taken;
  }
  return shares;
}

/** The user's messages within `room` tokens: all of them word for word if they fit, and their rules in any case. */
export function quoteUser(messages: UserMessage[], room: number): Quoted {
  const labelled = ({ label }: UserMessage, text: string): string => `[${label}] ${text}`;
  const whole = messages.map((message) => labelled(message, message.text)).join('\n');
  if (estimateTextTokens(whole) <= room) return { text: whole, lostTokens: () => 0 };

  const byPriority = [...messages.slice(0, 1), ...messages.slice(1).reverse()];
  const { rules, tokens } = chooseRules(byPriority, (room - NOTICE_TOKENS) * 0.6);
  const shares = chooseShares(byPriority, room - NOTICE_TOKENS - tokens);
  const shareOf = (message: UserMessage): number => Math.max(0, (shares.get(message) ?? 0) - LABEL_TOKENS);
  const lines = messages.flatMap((message) => {
    const text = shorten(message.text, shareOf(message), rules.get(message) ?? []);
    return text ? labelled(message, text) : [];
  });
  const missing = messages.length - lines.length;
  const notice = missing > 0 && room >= NOTICE_TOKENS ? [`(${missing} of the user's messages left out)`] : [];
  return {
    text: [...lines, ...notice].join('\n'),
    lostTokens: (some) => some.reduce((sum, message) => sum + Math.max(0, sizeOf(message) - shareOf(message)), 0),
  };
}
