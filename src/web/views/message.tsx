import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { asSentence, counted } from '../format.js';
import { Action, Badge, Time } from '../parts/basics.js';
import { Paged } from '../parts/pager.js';
import { forget, toast } from '../state/actions.js';
import { call, type OutputOf } from '../state/api.js';
import { hrefTo, hrefWith } from '../state/route.js';

type Item = OutputOf<'web.transcript'>['items'][number];

const SPEAKERS: Record<Item['origin'], string> = {
  human: 'You',
  assistant: 'Agent',
  tool: 'Tool output',
  harness: 'Added by the agent’s program',
};

function withQuotesMarked(text: string, quotes: string[]): ComponentChildren[] {
  const spans = quotes
    .map((quote) => ({ start: text.indexOf(quote), end: text.indexOf(quote) + quote.length }))
    .sort((a, b) => a.start - b.start);
  const pieces: ComponentChildren[] = [];
  let done = 0;
  for (const { start, end } of spans) {
    if (start === -1 || end <= done) continue;
    const from = Math.max(start, done);
    pieces.push(text.slice(done, from), <mark>{text.slice(from, end)}</mark>);
    done = end;
  }
  return [...pieces, text.slice(done)];
}

function Outcome({ session, message }: { session: string; message: Item }) {
  const { kept, passedOver, sentences, isRead } = message;
  const keep = (quote: string) => async () => {
    const { id } = await call('web.keep', { id: session, message: message.id, quote });
    toast.set({ text: 'Kept.', action: { label: 'Undo', run: () => forget(id, 'Undone.') } });
  };
  const isWhole =
    sentences.length === 1 && kept.length === 0 && message.text.trim().length - (sentences[0]?.length ?? 0) < 3;
  const keepButton = (quote: string) => (
    <Action label={`Keep “${quote}”`} run={keep(quote)}>
      Keep
    </Action>
  );
  // Once all of it is kept, the reason why it first was not is of no use.
  const reasons = kept.length > 0 && sentences.length === 0 ? [] : passedOver;
  return (
    <div class="outcome">
      {kept.map(({ memory, quote }) => (
        <p key={memory + quote}>
          <Badge tone="good">Kept</Badge>
          <a href={hrefTo('memories', { id: memory })}>{kept.length > 1 ? quote : 'Open the memory'}</a>
        </p>
      ))}
      {(reasons.length > 0 || kept.length === 0) && (
        <p>
          <span class="muted">
            <Badge>{reasons.length > 0 ? 'Passed over' : isRead ? 'No memory' : 'Not read yet'}</Badge>{' '}
            {reasons.map(asSentence).join(' ') ||
              (isRead && 'What it taught was since forgotten or replaced, or it taught nothing.')}
          </span>
          {isWhole && keepButton(sentences[0] ?? '')}
        </p>
      )}
      {!isWhole && (
        <Paged of={`sentences of message ${message.id}`} items={sentences} size={5}>
          {(shown) => (
            <div>
              {shown.map((sentence) => (
                <p key={sentence}>
                  <q dir="auto">{sentence}</q>
                  {keepButton(sentence)}
                </p>
              ))}
            </div>
          )}
        </Paged>
      )}
    </div>
  );
}

export function Message({ session, message, isTarget }: { session: string; message: Item; isTarget: boolean }) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!isTarget) return;
    item.current?.focus({ preventScroll: true });
    const sought = item.current?.querySelector('mark') ?? item.current;
    sought?.scrollIntoView({ block: sought.offsetHeight > innerHeight / 2 ? 'start' : 'center' });
  }, [isTarget]);
  const { id, origin, speaker, timestamp, text, length, kept } = message;
  return (
    <li ref={item} class={`message ${origin}`} tabIndex={-1} aria-current={isTarget || undefined}>
      <p class="meta">
        <strong>{speaker ?? SPEAKERS[origin]}</strong>
        <Time at={timestamp} withClock />
      </p>
      <div class="said" dir="auto">
        {withQuotesMarked(
          text,
          kept.map(({ quote }) => quote),
        )}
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
