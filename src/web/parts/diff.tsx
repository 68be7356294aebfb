import { capitalised, counted } from '../format.js';
import { undo } from '../state/actions.js';
import type { OutputOf } from '../state/api.js';
import { hrefTo } from '../state/route.js';
import { Action, Badge, type Tone } from './basics.js';
import { Paged } from './pager.js';

type Change = OutputOf<'changes.get'>;
type FileEdit = Change['pages'][number] & { memory?: string };

const OPS: Record<FileEdit['op'], [string, Tone]> = {
  create: ['Added', 'good'],
  restore: ['Restored', 'good'],
  update: ['Changed', 'accent'],
  move: ['Moved', 'accent'],
  merge: ['Merged away', 'warn'],
  replace: ['Replaced', 'warn'],
  expire: ['Expired', 'warn'],
  forget: ['Forgotten', 'bad'],
  delete: ['Removed', 'bad'],
};

/** Keys that change with any edit. */
const BOOKKEEPING = ['updated', 'seal'];
const FOLLOW_THE_BODY = ['name', 'description', 'said', 'learned'];

interface FileParts {
  fields: Map<string, string>;
  lines: string[];
}

function partsOf(file: string | null): FileParts {
  const [, front = '', body = ''] =
    /^\s*(?:---\n([\s\S]*?)\n---(?:\n|$))?([\s\S]*)/.exec(file?.replace(/\r/g, '') ?? '') ?? [];
  const entries = [...front.matchAll(/^([\w-]+):(.*(?:\n[ -].*)*)/gm)];
  return {
    fields: new Map(entries.map(([, name = '', value = '']) => [name, value.trim()])),
    lines: body.split('\n').filter((line) => line.trim()),
  };
}

export const bodyOf = (file: string | null): string => partsOf(file).lines.join(' ');

function changedFields(before: FileParts, after: FileParts): string[] {
  const ignored = [...BOOKKEEPING, ...(before.lines.join() === after.lines.join() ? [] : FOLLOW_THE_BODY)];
  return [...new Set([...before.fields.keys(), ...after.fields.keys()])]
    .filter((name) => !ignored.includes(name) && before.fields.get(name) !== after.fields.get(name))
    .map((name) => {
      const value = (after.fields.get(name) ?? 'none').replace(/(?<=^\d{4}-\d\d-\d\d)T.*/, '');
      return value.length > 80 || value.includes('\n')
        ? `${name} changed`
        : `${name === 'said' ? 'last said' : name}: ${value}`;
    });
}

/** The lines of both versions in reading order, each as the element that shows it. */
function mergeLines(before: string[], after: string[]): ['del' | 'ins' | 'span', string][] {
  const merged: ['del' | 'ins' | 'span', string][] = [];
  let next = 0;
  for (const line of before) {
    const at = after.indexOf(line, next);
    if (at === -1) merged.push(['del', line]);
    else {
      for (const added of after.slice(next, at)) merged.push(['ins', added]);
      merged.push(['span', line]);
      next = at + 1;
    }
  }
  for (const added of after.slice(next)) merged.push(['ins', added]);
  return merged;
}

/** A folder's name is its project's, with some ASCII characters escaped. */
const placeOf = (path: string): string =>
  /^memory\/projects\/([^/]+)/.exec(path)?.[1]?.replace(/%[2-7][\dA-F]/g, decodeURIComponent) ?? 'Everywhere';

/** A page's links to notes are ids, which tell a reader nothing. */
const withoutLinkTargets = (line: string): string => line.replace(/\[([\d-]{10})\]\(\.\.\/notes\/[^)\s]*\)/g, '$1');

interface EditProps {
  edit: FileEdit;
  /** The changeset that holds it. A proposal has none, and so nothing to undo. */
  change?: string | undefined;
  /** Whether its memory is the one on the page. */
  isOpen?: boolean;
}

export function EditCard({ edit, change, isOpen }: EditProps) {
  const { op, memory, path, reverted, purged } = edit;
  const [before, after] = [partsOf(edit.before), partsOf(edit.after)];
  const fields = edit.before !== null && edit.after !== null ? changedFields(before, after) : [];
  const [label, tone] = OPS[op];
  const exists = change && !reverted ? edit.after !== null : edit.before !== null;
  return (
    <li class={reverted ? 'edit undone' : 'edit'}>
      <div class="meta">
        <Badge tone={tone}>{label}</Badge>
        <span>{placeOf(path)}</span>
        {!memory && <span>{path.split('/').at(-1)}</span>}
        {memory && exists && !isOpen && <a href={hrefTo('memories', { id: memory })}>Open</a>}
        <span class="push" />
        {reverted && <Badge>Undone</Badge>}
        {change && memory && !reverted && !purged && <Action run={() => undo(change, memory)}>Undo this fact</Action>}
      </div>
      {purged && <p class="muted">Its text was erased for good.</p>}
      <div class="lines">
        {mergeLines(before.lines, after.lines).map(([Tag, line], at) => (
          <Tag key={at}>{memory ? line : withoutLinkTargets(line)}</Tag>
        ))}
      </div>
      {fields.length > 0 && <p class="muted">{capitalised(fields.join(' · '))}</p>}
    </li>
  );
}

export const Edits = ({ edits, change }: { edits: FileEdit[]; change?: string }) => (
  <ul class="stack">
    {edits.map((edit) => (
      <EditCard key={edit.path} edit={edit} change={change} />
    ))}
  </ul>
);

export const PageEdits = ({ diff: { edits, pages } }: { diff: Pick<Change, 'edits' | 'pages'> }) =>
  pages.length === 0 ? null : (
    <details open={edits.length === 0}>
      <summary>{counted(pages.length, 'wiki page')}</summary>
      <Paged of="changed wiki pages" items={pages} size={5}>
        {(shown) => <Edits edits={shown} />}
      </Paged>
    </details>
  );

export const CAUSES: Record<Change['cause'], string> = {
  api: 'By you',
  agent: 'By an agent',
  import: 'Imported',
  extract: 'Learned from a session',
  dream: 'By a dream',
  'hand-edit': 'Edited in its file',
  revert: 'Undo',
  erase: 'Erased with a session',
  sync: 'Came by sync',
};
