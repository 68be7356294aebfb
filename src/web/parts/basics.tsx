import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { perform } from '../state/actions.js';
import { useCell } from '../state/cell.js';
import { type Load, pollFailure } from '../state/load.js';
import { Icon, type IconName } from './icons.js';

export interface Parent {
  children?: ComponentChildren;
}

interface ButtonProps extends Parent {
  kind?: 'primary' | 'quiet' | 'danger' | undefined;
  label?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick(): unknown;
}

/** `aria-disabled`, since a disabled button would drop the keyboard's focus. */
export const Button = ({ kind, label, pressed, disabled, onClick, children }: ButtonProps) => (
  <button
    type="button"
    class={`button ${kind ?? ''}`}
    aria-label={label}
    aria-pressed={pressed}
    aria-disabled={disabled || undefined}
    onClick={() => disabled || onClick()}
  >
    {children}
  </button>
);

/** A button that writes. A second click does nothing while the first is under way. */
export function Action({ run, ...props }: Omit<ButtonProps, 'onClick'> & { run(): Promise<unknown> }) {
  const [isBusy, setBusy] = useState(false);
  const start = async () => {
    setBusy(true);
    await perform(run);
    setBusy(false);
  };
  return <Button {...props} disabled={isBusy} onClick={start} />;
}

export type Tone = 'accent' | 'good' | 'warn' | 'bad' | 'plain';

export const Badge = ({ tone = 'plain', children }: Parent & { tone?: Tone | undefined }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const Notice = ({ tone, children }: Parent & { tone: Tone }) => <div class={`notice ${tone}`}>{children}</div>;

export const Failure = ({ error }: { error: { message: string; hint: string } }) => (
  <div class="notice bad" role="alert">
    <strong>{error.message}</strong> {error.hint}
  </div>
);

export const Empty = ({ icon, title, children }: Parent & { icon: IconName; title: string }) => (
  <div class="empty">
    <Icon name={icon} />
    <h2>{title}</h2>
    {children}
  </div>
);

interface LoadedProps<Data> {
  load: Load<Data>;
  /** What to say if it does not exist. */
  missing?: ComponentChildren;
  children(data: Data): ComponentChildren;
}

export function Loaded<Data>({ load: { data, error }, missing, children }: LoadedProps<Data>) {
  const isOffline = useCell(pollFailure) !== undefined && error?.code === 'unavailable';
  if (error && !isOffline) return missing && error.code === 'not_found' ? missing : <Failure error={error} />;
  return data === undefined ? <p class="loading">Loading…</p> : children(data);
}

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Time({ at, withClock }: { at: string; withClock?: boolean }) {
  const date = new Date(at);
  return <time dateTime={at}>{Number.isNaN(+date) ? at : (withClock ? DATE_AND_TIME : DATE).format(date)}</time>;
}

export const Facts = ({ facts }: { facts: [string, ComponentChildren][] }) => (
  <dl class="facts">
    {facts.map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);

export const Section = ({ title, children }: Parent & { title: string }) => (
  <section class="section">
    <h3>{title}</h3>
    {children}
  </section>
);

interface ChoiceProps<Value> {
  label: string;
  options: [Value, ComponentChildren][];
  value: Value;
  onChange(value: Value): void;
}

export function Choice<Value extends string | number>({ label, options, value, onChange }: ChoiceProps<Value>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export const SearchBox = ({
  label,
  value,
  onInput,
}: {
  label: string;
  value: string;
  onInput(value: string): void;
}) => (
  <input
    type="search"
    aria-label={label}
    aria-keyshortcuts="/"
    placeholder={label}
    value={value}
    onInput={(event) => onInput(event.currentTarget.value)}
  />
);
