import { useState } from 'preact/hooks';
import { capitalised } from '../format.js';
import { TRIGGERS, TYPES } from '../parts/memory-list.js';
import type { Fields } from '../state/drafts.js';
import { useProjects } from '../state/load.js';

interface FieldProps {
  fields: Fields;
  onChange(fields: Partial<Fields>): void;
}

export const TextField = ({ fields, onChange }: FieldProps) => (
  <label>
    <span>Text</span>
    <textarea
      name="text"
      rows={5}
      required
      dir="auto"
      placeholder="The fact, why it holds and when it applies. Markdown works."
      value={fields.body}
      onInput={(event) => onChange({ body: event.currentTarget.value })}
    />
  </label>
);

export const TypeField = ({ fields, onChange, mayGuess }: FieldProps & { mayGuess: boolean }) => (
  <label>
    <span>Type</span>
    <select
      value={fields.type ?? ''}
      onChange={(event) => onChange({ type: (event.currentTarget.value || undefined) as Fields['type'] })}
    >
      {mayGuess && <option value="">Choose from the text</option>}
      {Object.entries(TYPES).map(([name, about]) => (
        <option key={name} value={name}>
          {capitalised(name)}: {about.toLowerCase()}
        </option>
      ))}
    </select>
  </label>
);

export function ScopeField({ fields: { project }, onChange }: FieldProps) {
  const [isNew, setNew] = useState(project === '');
  const projects = new Set([...(useProjects().data ?? []), ...(project && !isNew ? [project] : [])]);
  const existing = project === null ? 'everywhere' : `project:${project}`;
  const choose = (value: string) => {
    setNew(value === 'new');
    onChange({ project: value === 'everywhere' ? null : (/^project:(.*)/s.exec(value)?.[1] ?? '') });
  };
  return (
    <>
      <label>
        <span>Applies in</span>
        <select name="scope" value={isNew ? 'new' : existing} onChange={(event) => choose(event.currentTarget.value)}>
          <option value="everywhere">Every project</option>
          {[...projects].map((id) => (
            <option key={id} value={`project:${id}`}>
              {id}
            </option>
          ))}
          <option value="new">A new project…</option>
        </select>
      </label>
      {isNew && (
        <label>
          <span>Its folder or name</span>
          <input
            required
            pattern=".*\S.*"
            value={project ?? ''}
            onInput={(event) => onChange({ project: event.currentTarget.value })}
          />
          <small class="muted">Give the folder's full path, so that agents that work there find it.</small>
        </label>
      )}
    </>
  );
}

const EXAMPLES = { paths: 'migrations/**', commands: 'npm publish', errors: 'EADDRINUSE' };

export function TriggerFields({ fields, onChange, isWanted }: FieldProps & { isWanted: boolean }) {
  const [startsOpen] = useState(isWanted || Boolean(fields.when || fields.paths || fields.commands || fields.errors));
  return (
    <details open={startsOpen}>
      <summary>Triggers</summary>
      <div class="stack">
        <p class="muted">
          Agents are shown the situation, and are reminded of the memory when they meet one of these files, commands or
          errors.
        </p>
        <label>
          <span>{TRIGGERS.when}</span>
          <input
            placeholder="Such as: when releasing"
            value={fields.when}
            onInput={(event) => onChange({ when: event.currentTarget.value })}
          />
        </label>
        <div class="fields">
          {(['paths', 'commands', 'errors'] as const).map((name) => (
            <label key={name}>
              <span>{TRIGGERS[name]}</span>
              <textarea
                name={name}
                rows={3}
                placeholder={`One on each line, such as ${EXAMPLES[name]}`}
                value={fields[name]}
                onInput={(event) => onChange({ [name]: event.currentTarget.value })}
              />
            </label>
          ))}
        </div>
      </div>
    </details>
  );
}
