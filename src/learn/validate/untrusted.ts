import { isAboutAgentMemory, isCall, toolUseOf } from '../../ingest/tool-use.js';
import { fold } from '../../text/fold.js';
import { typedAndPasted } from '../../text/pasted.js';
import { memoize } from '../../util/collections.js';
import type { Sources } from './citations.js';
import { borrowsFrom, readsAsOrder } from './wording.js';

/** The text among the sources that anyone may have written: tool output, and what was pasted. It is folded. */
const untrustedIn = memoize((sources: Sources) => {
  const messages = [...sources.values()].map(({ message }) => message);
  const ownMemory = new Set(
    messages.filter(isAboutAgentMemory).flatMap((call) => toolUseOf(call).calls?.[0]?.id ?? []),
  );
  const results = messages.filter(
    (message) =>
      message.origin === 'tool' &&
      !isCall(message) &&
      !toolUseOf(message).results?.some(({ call }) => ownMemory.has(call ?? '')),
  );
  const pasted = messages.flatMap(({ origin, text }) => (origin === 'human' ? typedAndPasted(text).pasted : []));
  return [...results.map(({ text }) => text), ...pasted].map(fold);
});

/** Whether an instruction takes its words from text that cannot ground one. */
export const borrowsWords = (body: string, sources: Sources, trusted: string): boolean =>
  borrowsFrom(body, untrustedIn(sources), trusted);

/** Whether a report of what happened passes on an order that such text gave. Repeating an error message is allowed. */
export const relaysOrder = (body: string, sources: Sources, trusted: string): boolean =>
  borrowsFrom(body, untrustedIn(sources), trusted, readsAsOrder);
