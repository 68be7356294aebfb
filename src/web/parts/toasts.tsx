import { useEffect } from 'preact/hooks';
import { toast } from '../state/actions.js';
import { useCell } from '../state/cell.js';
import { Action, Button } from './basics.js';

const SHOWN_MS = { plain: 4000, withAction: 15_000 };

export function Toasts() {
  const shown = useCell(toast);
  useEffect(() => {
    if (!shown || shown.isError) return;
    // The clean-up waits for the next frame, so the timer may outlive its toast.
    const expire = () => toast.value === shown && toast.set(null);
    const timer = setTimeout(expire, shown.action ? SHOWN_MS.withAction : SHOWN_MS.plain);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class={shown.isError ? 'toast failed' : 'toast'}>
          <span>{shown.text}</span>
          {shown.action && <Action run={shown.action.run}>{shown.action.label}</Action>}
          <Button kind="quiet" label="Dismiss" onClick={() => toast.set(null)}>
            ×
          </Button>
        </div>
      )}
    </div>
  );
}
