import { type ApiError, call } from './api.js';
import { Cell } from './cell.js';
import { checkForChanges } from './load.js';

export interface Toast {
  text: string;
  isError?: boolean;
  action?: { label: string; run(): Promise<unknown> };
}

export const toast = new Cell<Toast | null>(null);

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
  const revert = await call('changes.revert', { id, memory });
  const redo = () => call('changes.revert', { id: revert.id }).then(() => toast.set({ text: 'Redone.' }));
  toast.set({ text: 'Undone.', action: { label: 'Redo', run: redo } });
}

/** Says what was done, and offers to undo its changeset. */
export function announce(text: string, change: string | null): void {
  toast.set({ text, ...(change && { action: { label: 'Undo', run: () => undo(change) } }) });
}

export async function forget(id: string, text = 'Forgotten.'): Promise<void> {
  announce(text, (await call('memories.forget', { id })).change);
}
