import { type ApiError, call } from './api.js';
import { Cell } from './cell.js';
import { checkForChanges } from './load.js';

interface ToastAction {
  label: string;
  run(): Promise<unknown>;
}

export interface Toast {
  text: string;
  isError?: boolean;
  actions?: ToastAction[];
}

export const toast = new Cell<Toast | null>(null);

/** The changesets that the person made on this page and has not undone, oldest first. */
export const undoable = new Cell<string[]>([]);

/** Runs what a person asked for, says so if it fails, and then shows what has changed. */
export async function perform(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { message, hint } = error as ApiError;
    toast.set({ text: `${message} ${hint ?? ''}`, isError: true });
  }
  await checkForChanges(true);
}

export async function undo(id: string, memory?: string): Promise<void> {
  undoable.set(undoable.value.filter((change) => change !== id));
  const revert = await call('changes.revert', { id, memory });
  const redo = async () => announce('Redone.', (await call('changes.revert', { id: revert.id })).id);
  toast.set({ text: 'Undone.', actions: [{ label: 'Redo', run: redo }] });
}

/** Says what was done, and offers to undo its changeset. */
export function announce(text: string, change: string | null, ...actions: ToastAction[]): void {
  if (change) undoable.set([...undoable.value, change]);
  toast.set({ text, actions: [...actions, ...(change ? [{ label: 'Undo', run: () => undo(change) }] : [])] });
}

interface Served {
  id: string;
  pinned: boolean;
  /** The project in whose context to look for a note that applies everywhere. */
  seenFrom: string | undefined;
}

/** As `announce`, for a note that the person now expects agents to get. It says so if they will not. */
export async function announceServed(text: string, change: string | null, memory: Served): Promise<void> {
  const { id, pinned, seenFrom } = memory;
  // The write has succeeded, so a failure of this request is not shown.
  const outlook = await call('web.outlook', { id, project: seenFrom }).catch(() => undefined);
  if (!outlook || (outlook.fits && !outlook.hasExpired)) return announce(text, change);
  const caveat = outlook.fits
    ? 'Its date has passed, so the next dream will retire it.'
    : 'It does not fit in the context budget, so agents will find it only by search.';
  announce(`${text} ${caveat}`, change, ...(pinned ? [] : [{ label: 'Pin it', run: () => pin(memory) }]));
}

export async function pin(memory: Served): Promise<void> {
  const { change } = await call('memories.update', { id: memory.id, pinned: true });
  await announceServed('Pinned.', change, { ...memory, pinned: true });
}
