import { useEffect } from 'preact/hooks';
import { toast } from '../state/actions.js';
import { useCell } from '../state/cell.js';
import { Action, Button } from './basics.js';

const SHOWN_MS = { short: 4000, long: 15_000 };
const SHORT_CHARS = 60;

export function Toasts() {
  const shown = useCell(toast);
  useEffect(() => {
    if (!shown || shown.isError) return;
    // The clean-up waits for the next frame, so the timer may outlive its toast.
    const expire = () => toast.value === shown && toast.set(null);
    const timer = setTimeout(
      expire,
      shown.actions?.length || shown.text.length > SHORT_CHARS ? SHOWN_MS.long : SHOWN_MS.short,
    );
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class={shown.isError ? 'toast failed' : 'toast'}>
          <span>{shown.text}</span>
          {shown.actions?.map(({ label, run }, at) => (
            <Action key={at} run={run}>
              {label}
            </Action>
          ))}
          <Button kind="quiet" label="Dismiss" onClick={() => toast.set(null)}>
            ×
          </Button>
        </div>
      )}
    </div>
  );
}
