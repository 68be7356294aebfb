import { call, type InputOf, type Memory, type OutputOf } from './api.js';
import { writeIfUnchanged } from './write-if-unchanged.js';

/** A memory as the editor's fields hold it. A list has an item on each line. */
export interface Fields {
  body: string;
  type: Memory['type'] | undefined;
  /** Null is everywhere. A new project may be given by its folder. */
  project: string | null;
  when: string;
  paths: string;
  commands: string;
  errors: string;
}

export interface Draft {
  fields: Fields;
  /** The version that the typing started from. */
  base: Memory | undefined;
  /** The idempotency key, so that saving a new memory twice stores it once. */
  key: string;
  /** An earlier try may have been stored, though its answer never came. */
  wasSent: boolean;
}

/** Unsaved text by `draftIdOf`. It survives a visit to another view, and a new sign-in. */
export const drafts = new Map<string, Draft>();

addEventListener('beforeunload', (event) => drafts.size > 0 && event.preventDefault());

/** Each project has its own draft of a new memory. */
export const draftIdOf = (memory: Memory | undefined, project: string | null): string =>
  memory?.id ?? `new/${project ?? ''}`;

export const fieldsOf = (memory: Memory | undefined, project: string | null = null): Fields => ({
  body: memory?.body ?? '',
  type: memory?.type,
  project: memory ? memory.project : project,
  when: memory?.when ?? '',
  paths: memory?.paths.join('\n') ?? '',
  commands: memory?.commands.join('\n') ?? '',
  errors: memory?.errors.join('\n') ?? '',
});

export const newDraft = (memory: Memory | undefined, project: string | null): Draft => ({
  fields: fieldsOf(memory, project),
  base: memory,
  key: crypto.getRandomValues(new Uint32Array(4)).join('-'),
  wasSent: false,
});

const listOf = (lines: string): string[] => lines.split('\n').flatMap((line) => line.trim() || []);

type Input = Pick<InputOf<'memories.update'>, keyof Fields | 'cwd'>;

const ABSOLUTE_PATH = /^(?:\/|[a-z]:[/\\]|\\\\)/i;

const placeOf = (project: string | null): Pick<Input, 'project' | 'cwd'> =>
  project !== null && ABSOLUTE_PATH.test(project) ? { cwd: project } : { project };

const inputOf = ({ body, type, project, when, paths, commands, errors }: Fields) =>
  ({
    body: body.trim(),
    type,
    ...placeOf(project?.trim() ?? null),
    when: when.trim() || null,
    paths: listOf(paths),
    commands: listOf(commands),
    errors: listOf(errors),
  }) satisfies Input;

/** What would have to be sent to make `memory` say what `input` does. */
function difference(input: Input, memory: Memory): Input {
  const stored: Input = inputOf(fieldsOf(memory));
  return Object.fromEntries(
    Object.entries(input).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(stored[name as keyof Input]),
    ),
  );
}

export const isChanged = ({ fields, base }: Draft): boolean =>
  base ? Object.keys(difference(inputOf(fields), base)).length > 0 : fields.body.trim() !== '';

/** Whether the memory says what was typed already, as after a save whose answer was lost. */
export const isSavedIn = ({ fields, base }: Draft, memory: Memory): boolean =>
  base !== undefined && Object.keys(difference(difference(inputOf(fields), base), memory)).length === 0;

export type Written = OutputOf<'memories.update'>;

/** Sends only what was changed, so that saving over someone else's edit (`newer`) keeps their other changes. */
export async function write({ fields, base, key, wasSent }: Draft, newer?: Memory): Promise<Written> {
  const input = inputOf(fields);
  if (base)
    return writeIfUnchanged([newer ?? base], (ifRevision) =>
      call('memories.update', { id: base.id, ifRevision, ...difference(input, base) }),
    );
  const created = await call('memories.create', { ...input, project: input.project ?? undefined, idempotencyKey: key });
  // The text may have been changed between the two tries.
  return wasSent && created.change === null ? call('memories.update', { id: created.id, ...input }) : created;
}
