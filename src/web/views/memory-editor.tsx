import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { capitalised } from '../format.js';
import { Button, Failure } from '../parts/basics.js';
import { TYPES } from '../parts/memory-list.js';
import { perform, toast } from '../state/actions.js';
import { type ApiError, call, type Memory } from '../state/api.js';
import { ifAsShown } from '../state/as-shown.js';
import { go, hrefWith } from '../state/route.js';

interface Draft {
  body: string;
  type: Memory['type'] | undefined;
  /** The version that the typing started from. */
  base: Memory | undefined;
}

/** Unsaved text outlives a visit to another view, and a new sign-in. A new memory's is under "". */
const drafts = new Map<string, Draft>();

export const hasDraft = (id: string): boolean => drafts.has(id);

addEventListener('beforeunload', (event) => drafts.size > 0 && event.preventDefault());

/** Sends only what was changed, so that saving over another's edit keeps the rest of it. */
function write({ body, type, base }: Draft, project: string | null, newer?: Memory): Promise<Memory> {
  if (!base) return call('memories.create', { body, type, project: project ?? undefined });
  const changed = { ...(body !== base.body && { body }), ...(type !== base.type && { type }) };
  return ifAsShown(newer ?? base, (ifRevision) => call('memories.update', { id: base.id, ifRevision, ...changed }));
}

interface EditorProps {
  memory?: Memory;
  project: string | null;
  onClose(id?: string): unknown;
}

export function MemoryEditor({ memory, project, onClose }: EditorProps) {
  const slot = memory?.id ?? '';
  const [draft, setDraft] = useState(
    drafts.get(slot) ?? { body: memory?.body ?? '', type: memory?.type, base: memory },
  );
  const [error, setError] = useState<ApiError>();
  const [newer, setNewer] = useState<Memory>();
  const isSaving = useRef(false);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    queueMicrotask(() => field.current?.focus());
  }, []);

  const change = (fields: Partial<Draft>) => {
    drafts.set(slot, { ...draft, ...fields });
    setDraft({ ...draft, ...fields });
  };
  const close = (id?: string) => {
    drafts.delete(slot);
    return onClose(id);
  };
  const isGone = error?.code === 'not_found';
  const attempt = async () => {
    try {
      const { id } = await write(isGone ? { ...draft, base: undefined } : draft, project, newer);
      toast.set({ text: 'Saved.' });
      await close(id);
      if (isGone) go(hrefWith({ id }));
    } catch (thrown) {
      const isConflict = (thrown as ApiError).code === 'revision_mismatch';
      setNewer(isConflict ? await call('memories.get', { id: slot }) : undefined);
      setError(isConflict ? undefined : (thrown as ApiError));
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

  return (
    <form class="editor" onSubmit={save}>
      <h2>{memory ? 'Edit memory' : 'New memory'}</h2>
      <p class="muted">{project === null ? 'It applies in every project.' : `It applies in ${project}.`}</p>
      <label>
        <span>Text</span>
        <textarea
          ref={field}
          rows={7}
          required
          dir="auto"
          placeholder="The fact, why it holds and when it applies. Markdown works."
          value={draft.body}
          onInput={(event) => change({ body: event.currentTarget.value })}
          onKeyDown={(event) =>
            event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.currentTarget.form?.requestSubmit()
          }
        />
      </label>
      <label>
        <span>Type</span>
        <select
          value={draft.type ?? ''}
          onChange={(event) => change({ type: (event.currentTarget.value || undefined) as Draft['type'] })}
        >
          {!memory && <option value="">Choose from the text</option>}
          {Object.entries(TYPES).map(([name, about]) => (
            <option key={name} value={name}>
              {capitalised(name)}: {about.toLowerCase()}
            </option>
          ))}
        </select>
      </label>
      {newer && (
        <div class="notice warn" role="alert">
          <strong>This memory was changed while you were editing.</strong> Your text is above, unsaved. It now says:
          <pre>{newer.body}</pre>
        </div>
      )}
      {error && (
        <Failure error={isGone ? { message: 'This memory was forgotten while you were editing.', hint: '' } : error} />
      )}
      <div class="actions">
        <button type="submit" class="button primary">
          {newer ? 'Save mine over it' : isGone ? 'Save as a new memory' : 'Save'}
        </button>
        <Button onClick={() => close()}>{newer ? 'Drop my edit' : 'Cancel'}</Button>
      </div>
    </form>
  );
}
