import type { Session } from '../storage/sessions/sessions.js';
import type { ContextWindow } from './context-window.js';
import type { SessionSecrets } from './secrets.js';

/** One call of `fit`, as the layers see it. */
export interface FitCall {
  session: Session;
  window: ContextWindow;
  secrets: SessionSecrets;
  /** The caller's model, whose cache the request for a summary can share. */
  model: string | undefined;
  signal: AbortSignal;
}
