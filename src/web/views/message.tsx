import { useEffect, useMemo, useRef } from 'preact/hooks';
import { counted } from '../format.js';
import { Time } from '../parts/basics.js';
import { bestSentence, HighlightedText, type Span } from '../parts/highlighted-text.js';
import { hrefWith } from '../state/route.js';
import { type Item, Outcome, type Session } from './message-outcome.js';

const SPEAKERS: Record<Item['origin'], string> = {
  human: 'You',
  assistant: 'Agent',
  tool: 'Tool output',
  harness: 'Added by the agent’s program',
};

interface MessageProps {
  session: Session;
  message: Item;
  /** Set on the message that the person came for: by the quote of a memory, or by a search. */
  sought: { memory: string | undefined; words: string | undefined } | undefined;
}

/** The quotes of its memories, and of the suggestion that led here. */
function quotesIn({ text, kept, notKept }: Item, memory: string | undefined): Span[] {
  const suggested = notKept.filter((item) => item.outcome === 'suggested' && item.memory?.id === memory);
  return [...kept, ...suggested.map(({ sentence }) => ({ memory, quote: sentence }))].flatMap((item) => {
    const start = text.indexOf(item.quote);
    return start === -1 ? [] : { start, end: start + item.quote.length, isSought: item.memory === memory };
  });
}

export function Message({ session, message, sought }: MessageProps) {
  const { id, origin, speaker, timestamp, text, length, kept } = message;
  const item = useRef<HTMLLIElement>(null);
  const isTarget = sought !== undefined;
  const words = sought?.memory ? '' : sought?.words?.trim();
  const found = useMemo(() => (words ? bestSentence(text, words) : undefined), [text, words]);
  useEffect(() => {
    if (isTarget) item.current?.focus({ preventScroll: true });
  }, [isTarget]);
  useEffect(() => {
    const shown = isTarget && (item.current?.querySelector<HTMLElement>('mark.sought') ?? item.current);
    if (shown) shown.scrollIntoView({ block: shown.offsetHeight > innerHeight / 2 ? 'start' : 'center' });
  }, [isTarget, found?.start]);
  return (
    <li ref={item} class={`message ${origin}`} tabIndex={-1} aria-current={isTarget || undefined}>
      <p class="meta">
        <strong>{speaker ?? SPEAKERS[origin]}</strong>
        <Time at={timestamp} withClock />
      </p>
      <div class="said" dir="auto">
        <HighlightedText text={text} spans={[...quotesIn(message, sought?.memory), ...(found ? [found] : [])]} />
      </div>
      {text.length < length && (
        <a href={hrefWith({ message: id, show: '', from: '' })}>Show all {counted(length, 'character')}</a>
      )}
      {(origin === 'human' || kept.length + message.passedOver.length > 0) && (
        <Outcome session={session} message={message} />
      )}
    </li>
  );
}
