import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { number } from '../format.js';
import { Button } from './basics.js';

export const PAGE_SIZE = 50;

/** Shows the top of the list whose page is being turned. */
function scrollToList(event: Event): void {
  const pager = event.currentTarget as Element;
  if ((event.target as Element).matches('button:not([aria-disabled])'))
    pager.previousElementSibling?.scrollIntoView({ block: 'start' });
}

interface PagerProps {
  of: string;
  offset: number;
  total: number;
  size?: number;
  onPageChange(offset: number): void;
}

/** Put it right after its list. */
export function Pager({ of, offset, total, size = PAGE_SIZE, onPageChange }: PagerProps) {
  if (total <= size && offset === 0) return null;
  const isFirst = offset === 0;
  const isLast = offset + size >= total;
  const pageButton = (label: string, text: string, to: number, disabled: boolean) => (
    <Button kind="quiet" label={`${label} page`} disabled={disabled} onClick={() => onPageChange(to)}>
      {text}
    </Button>
  );
  return (
    <nav class="pager" aria-label={`Pages of ${of}`} onClickCapture={scrollToList}>
      {pageButton('First', '«', 0, isFirst)}
      {pageButton('Previous', '‹', Math.max(0, offset - size), isFirst)}
      <span aria-live="polite">
        {number(offset + 1)}–{number(Math.min(total, offset + size))} of {number(total)}
      </span>
      {pageButton('Next', '›', offset + size, isLast)}
      {pageButton('Last', '»', Math.floor((total - 1) / size) * size, isLast)}
    </nav>
  );
}

interface PagedProps<Item> {
  of: string;
  items: Item[];
  size?: number;
  children(items: Item[]): ComponentChildren;
}

/** Pages a list that has arrived whole. */
export function Paged<Item>({ of, items, size = 20, children }: PagedProps<Item>) {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < items.length ? wanted : 0;
  return (
    <>
      {children(items.slice(offset, offset + size))}
      <Pager of={of} offset={offset} total={items.length} size={size} onPageChange={setOffset} />
    </>
  );
}

/** For the lists that go by cursor. `pager` takes the `next` of the page that is shown. */
export function useCursor(of: string) {
  const [cursors, setCursors] = useState<string[]>([]);
  const pager = (next: string | null) =>
    (next !== null || cursors.length > 0) && (
      <nav class="pager" aria-label={`Pages of ${of}`} onClickCapture={scrollToList}>
        <Button
          kind="quiet"
          label="Previous page"
          disabled={cursors.length === 0}
          onClick={() => setCursors(cursors.slice(0, -1))}
        >
          ‹
        </Button>
        <span aria-live="polite">Page {cursors.length + 1}</span>
        <Button
          kind="quiet"
          label="Next page"
          disabled={!next || next === cursors.at(-1)}
          onClick={() => setCursors([...cursors, next ?? ''])}
        >
          ›
        </Button>
      </nav>
    );
  return { cursor: cursors.at(-1), pager };
}
