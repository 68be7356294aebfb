import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { scopeName } from '../format.js';
import { Button, Failure } from '../parts/basics.js';
import { announce, announceServed, perform, toast } from '../state/actions.js';
import { type ApiError, call, type Memory } from '../state/api.js';
import {
  type Draft,
  draftIdOf,
  drafts,
  type Fields,
  isChanged,
  isSavedIn,
  newDraft,
  type Written,
  write,
} from '../state/drafts.js';
import { route } from '../state/route.js';
import { ScopeField, TextField, TriggerFields, TypeField } from './memory-fields.js';

function announceSaved({ id, pinned, state, change, redacted, ...scope }: Written, base: Memory | undefined) {
  const isMoved = base !== undefined && base.project !== scope.project;
  const text = [
    isMoved ? `Saved, and moved to ${scopeName(scope)}.` : 'Saved.',
    redacted && 'Something that looked like a secret, or was marked private, was taken out.',
    state === 'pending' && 'It still waits for your decision.',
  ]
    .filter(Boolean)
    .join(' ');
  if (state === 'pending') return announce(text, change);
  return announceServed(text, change, { id, pinned, seenFrom: route.value.params.project });
}

interface EditorProps {
  memory?: Memory;
  /** Where a new memory applies at first. */
  project?: string | null;
  /** The name of the field to start in. */
  focus?: 'text' | 'scope' | 'paths';
  /** `id` is that of the memory, if one was saved. */
  onClose(id?: string): unknown;
}

export function MemoryEditor({ memory, project = null, focus = 'text', onClose }: EditorProps) {
  const draftId = draftIdOf(memory, project);
  const [draft, setDraft] = useState(() => drafts.get(draftId) ?? newDraft(memory, project));
  const [error, setError] = useState<ApiError>();
  const [newer, setNewer] = useState<Memory>();
  const isSaving = useRef(false);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    queueMicrotask(() => form.current?.querySelector<HTMLElement>(`[name=${focus}]`)?.focus());
  }, []);

  const keep = (changes: Partial<Draft>) => {
    const next = { ...(drafts.get(draftId) ?? draft), ...changes };
    drafts.set(draftId, next);
    setDraft(next);
  };
  const close = (id?: string) => {
    drafts.delete(draftId);
    return onClose(id);
  };
  const isGone = memory !== undefined && draft.base === undefined;
  const attempt = async () => {
    try {
      const saved = await write(draft, newer);
      await announceSaved(saved, draft.base);
      await close(saved.id);
    } catch (thrown) {
      const { code } = thrown as ApiError;
      const latest = code === 'revision_mismatch' ? await call('memories.get', { id: draftId }) : undefined;
      if (latest && draft.wasSent && isSavedIn(draft, latest)) {
        toast.set({ text: 'Saved.' });
        return await close(latest.id);
      }
      if (code === 'unavailable') keep({ wasSent: true });
      setNewer(latest);
      if (code === 'not_found') keep({ base: undefined });
      setError(latest || code === 'not_found' ? undefined : (thrown as ApiError));
    } finally {
      isSaving.current = false;
    }
  };
  const save = async (event: Event) => {
    event.preventDefault();
    if (isSaving.current) return;
    isSaving.current = true;
    await perform(attempt);
  };
  const onKeyDown = ({ key, ctrlKey, metaKey, isComposing }: KeyboardEvent) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) form.current?.requestSubmit();
    if (key !== 'Escape' || isComposing) return;
    // One key must not throw away what was typed.
    if (!isChanged(draft)) return close();
    toast.set({ text: 'Not saved. What you typed is there again when you reopen the editor.' });
    return onClose();
  };

  const saveLabel = isGone ? 'Save as a new memory' : 'Save';
  const bound = {
    fields: draft.fields,
    onChange: (fields: Partial<Fields>) => keep({ fields: { ...draft.fields, ...fields } }),
  };
  return (
    <form class="editor" ref={form} onSubmit={save} onKeyDown={onKeyDown}>
      <h2>{memory ? 'Edit memory' : 'New memory'}</h2>
      <TextField {...bound} />
      <div class="fields">
        <ScopeField {...bound} />
        <TypeField {...bound} mayGuess={!memory} />
      </div>
      {memory?.shared && memory.author !== 'team' && memory.project !== draft.fields.project && (
        <p class="muted">It is shared. Moving it withdraws it from the team of {memory.project}.</p>
      )}
      <TriggerFields {...bound} isWanted={focus === 'paths'} />
      {newer && (
        <div class="notice warn" role="alert">
          <strong>This memory was changed while you were editing.</strong> Your text is above, unsaved. It now says:
          <pre>{newer.body}</pre>
        </div>
      )}
      {isGone && <Failure error={{ message: 'This memory was forgotten while you were editing.', hint: '' }} />}
      {error && <Failure error={error} />}
      <div class="actions">
        <button type="submit" class="button primary">
          {newer ? 'Save mine over it' : saveLabel}
        </button>
        <Button onClick={() => close()}>{newer ? 'Drop my edit' : 'Cancel'}</Button>
      </div>
    </form>
  );
}
