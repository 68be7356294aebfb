import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../format.js';
import { Action, Empty, Loaded, Notice } from '../parts/basics.js';
import { Heading } from '../parts/layout.js';
import { Pager } from '../parts/pager.js';
import { undo, undoable } from '../state/actions.js';
import { useCell } from '../state/cell.js';
import { isTyping } from '../state/keys.js';
import { daemonState, useLoad } from '../state/load.js';
import { hrefTo, offsetIn, type Params, replaceParams, scopeOf } from '../state/route.js';
import { type Item, ReviewCard } from './review-card.js';

const CARDS_PER_PAGE = 20;
const STEPS: Record<string, number> = { j: 1, k: -1 };

const CURRENT = '.inbox > [aria-current]';

/** A key presses the button that shows it, so keys and clicks pass the same checks. */
function onKey(event: KeyboardEvent): void {
  const { key, repeat, ctrlKey, metaKey, altKey, target } = event;
  if (!/^[a-z]$/.test(key) || ctrlKey || metaKey || altKey || isTyping(event) || (target as Element).closest('form'))
    return;
  const card = document.querySelector(CURRENT);
  if (STEPS[key]) {
    const next = STEPS[key] > 0 ? card?.nextElementSibling : card?.previousElementSibling;
    (next as HTMLElement | null)?.focus();
    return;
  }
  // The next card must have been on the screen before a key can decide on it.
  if (repeat || document.querySelector('.inbox [aria-keyshortcuts][aria-disabled]')) return;
  const button = document.querySelector<HTMLElement>(`:is(${CURRENT}, .heading) [aria-keyshortcuts=${key}]`);
  if (button) event.preventDefault();
  button?.click();
}

function Inbox({ items, reload }: { items: Item[]; reload(): Promise<void> }) {
  const list = useRef<HTMLUListElement>(null);
  const [chosen, setChosen] = useState(items[0]?.memory.id);
  const place = useRef(0);
  // The selection stays on its card when others come or go. Once that card is settled, it passes to the next.
  const found = items.findIndex(({ memory }) => memory.id === chosen);
  place.current = found === -1 ? Math.min(place.current, items.length - 1) : found;
  const current = items[place.current]?.memory.id;
  const focusCurrent = () => (list.current?.children[place.current] as HTMLElement | undefined)?.focus();
  useLayoutEffect(() => {
    if (current === chosen) return;
    setChosen(current);
    if (document.activeElement === document.body) focusCurrent();
  });
  const onEdited = async () => {
    await reload();
    focusCurrent();
  };
  return (
    <ul class="stack inbox" aria-label="To review" ref={list}>
      {items.map((item) => (
        <li
          key={item.memory.id}
          class="card stack"
          tabIndex={-1}
          aria-current={item.memory.id === current || undefined}
          onFocusIn={() => setChosen(item.memory.id)}
        >
          <ReviewCard item={item} onEdited={onEdited} />
        </li>
      ))}
    </ul>
  );
}

const NothingWaits = ({ elsewhere }: { elsewhere: number }) => (
  <Empty icon="review" title="Nothing waits for review">
    {elsewhere > 0 ? (
      <p>
        That is for this choice of project.{' '}
        <a href={hrefTo('review', { project: '', only: '' })}>See the {counted(elsewhere, 'item')} in all of them.</a>
      </p>
    ) : (
      <p>What dreamd is unsure of comes here, as do notes from your team.</p>
    )}
  </Empty>
);

export function Review({ params }: { params: Params }) {
  const load = useLoad('review.list', { ...scopeOf(params), limit: CARDS_PER_PAGE, offset: offsetIn(params.offset) });
  const { dreamsToReview = 0, notesToReview = 0 } = useCell(daemonState) ?? {};
  // "Undo the last" covers only the decisions made since this view was opened.
  const [earlier] = useState(undoable.value);
  const last = useCell(undoable).findLast((change) => !earlier.includes(change));
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <div class="page">
      <Heading title="Review" about="What waits for your word, best first. The keys j and k move between cards.">
        {last && (
          <Action shortcut="u" run={() => undo(last)}>
            Undo the last
          </Action>
        )}
      </Heading>
      {dreamsToReview > 0 && (
        <Notice tone="accent">
          <a href={hrefTo('dreams')}>
            {counted(dreamsToReview, 'dream waits', 'dreams wait')} for you to apply or discard.
          </a>
        </Notice>
      )}
      <Loaded load={load}>
        {({ items, offset, total }) =>
          total === 0 ? (
            <NothingWaits elsewhere={params.project || params.only ? notesToReview : 0} />
          ) : (
            <>
              <Inbox items={items} reload={load.reload} />
              <Pager
                of="cards to review"
                offset={offset}
                total={total}
                size={CARDS_PER_PAGE}
                onPageChange={(to) => replaceParams({ offset: String(to) })}
              />
            </>
          )
        }
      </Loaded>
    </div>
  );
}
