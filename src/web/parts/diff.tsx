import { counted, quoted } from '../format.js';
import { undo } from '../state/actions.js';
import { hrefTo } from '../state/route.js';
import { Action, Badge } from './basics.js';
import { type Change, describeEdit, type FileEdit, partsOf, placeOf } from './edit-description.js';
import { Paged } from './pager.js';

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

/** A page's links to notes are ids, which tell a reader nothing. */
const withoutLinkTargets = (line: string): string => line.replace(/\[([\d-]{10})\]\(\.\.\/[^)\s]*\)/g, '$1');

interface EditProps {
  edit: FileEdit;
  /** The changeset that holds it. A proposal has none, and so nothing to undo. */
  change?: string | undefined;
  /** Whether its memory is the one on the page. */
  isOpen?: boolean;
}

export function EditCard({ edit, change, isOpen }: EditProps) {
  const { op, memory, path, reverted, purged, successor } = edit;
  const before = partsOf(edit.before);
  const after = partsOf(edit.after);
  const { verb, tone, details } = describeEdit(edit);
  const successorText = successor?.text ? quoted(successor.text) : 'a memory that was erased since';
  const exists = change && !reverted ? edit.after !== null : edit.before !== null;
  return (
    <li class={reverted ? 'edit undone' : 'edit'}>
      <div class="meta">
        <Badge tone={tone}>{verb}</Badge>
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
      {details.length > 0 && <p class="muted">{details.join('. ')}.</p>}
      {successor && (
        <p>
          <span class="muted">{op === 'merge' ? 'Merged into' : 'Replaced by'}</span>{' '}
          {change ? <a href={hrefTo('memories', { id: successor.id })}>{successorText}</a> : successorText}
        </p>
      )}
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
