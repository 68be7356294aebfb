import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { go, hrefWith } from '../state/route.js';
import type { Parent } from './basics.js';
import { Icon } from './icons.js';

export const Heading = ({ title, about, children }: Parent & { title: string; about: string }) => (
  <div class="heading">
    <div>
      <h1>{title}</h1>
      <p class="muted">{about}</p>
    </div>
    {children && <div class="actions">{children}</div>}
  </div>
);

const hrefToList = (): string => hrefWith({ id: '', new: '', message: '', memory: '', show: '', from: '' });

function closeOnEscape({ key, target }: KeyboardEvent): void {
  if (key === 'Escape' && !(target as Element).closest('form')) go(hrefToList());
}

/** It takes the focus when it opens, so that the keyboard need not cross the rest of the list. */
function Detail({ label, children }: Parent & { label: string }) {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    pane.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do.
    <section class="detail" ref={pane} tabIndex={0} aria-label={label} onKeyDown={closeOnEscape}>
      <a class="back" href={hrefToList()}>
        <Icon name="back" /> Back to the list
      </a>
      {children}
    </section>
  );
}

interface SplitProps extends Parent {
  label: string;
  /** Names what is open. */
  open: string | undefined;
  detail: ComponentChildren;
  hint: string;
}

/** A list beside one of its items. A narrow screen shows one or the other. */
export function Split({ label, open, detail, hint, children }: SplitProps) {
  const list = useRef<HTMLDivElement>(null);
  const openRow = useRef<HTMLElement | null | undefined>(null);
  // Closing gives the focus back to the row that was open.
  useLayoutEffect(() => {
    if (!open) openRow.current?.focus();
    openRow.current = list.current?.querySelector<HTMLElement>('[aria-current]');
  });
  return (
    <div class={open ? 'split open' : 'split'}>
      <div class="master" ref={list}>
        {children}
      </div>
      {open ? (
        <Detail key={open} label={label}>
          {detail}
        </Detail>
      ) : (
        <p class="detail hint">{hint}</p>
      )}
    </div>
  );
}

interface RowProps extends Parent {
  href: string;
  isOpen?: boolean;
  title: ComponentChildren;
}

export const Row = ({ href, isOpen, title, children }: RowProps) => (
  <li>
    <a class="row" href={href} aria-current={isOpen || undefined}>
      <span class="row-title" dir="auto">
        {title}
      </span>
      {children && <span class="meta">{children}</span>}
    </a>
  </li>
);

/** The list of a `Split`, with its pager. */
export const Rows = ({ label, pager, children }: Parent & { label: string; pager: ComponentChildren }) => (
  <div class="scroller">
    <ul class="rows" aria-label={label}>
      {children}
    </ul>
    {pager}
  </div>
);
