import type { OutputOf } from '../api/operations/index.js';
import { bodyIn } from '../notes/note-versions.js';
import { clip, plural } from '../text/strings.js';

type Change = OutputOf<'changes.get'>;
type Dream = OutputOf<'dreams.get'>;

const bodyOf = (file: string | null): string => clip(bodyIn(file ?? ''), 90);

export function changeLine({ id, at, cause, source, edits }: Change): string {
  const isUndone = edits.length > 0 && edits.every((edit) => edit.reverted);
  return `${id}  ${at.slice(0, 19)}Z  ${cause}${source ? ` (${source})` : ''}${isUndone ? '  [undone]' : ''}`;
}

/** The note's text, or both its old and new text if the edit reworded it. */
function wordsOf({ before, after, purged }: Change['edits'][number]): string {
  if (purged) return '(erased)';
  const oldText = bodyOf(before);
  const newText = bodyOf(after);
  return oldText && newText && oldText !== newText ? `${oldText} -> ${newText}` : newText || oldText;
}

export function diffLines(
  { edits, pages }: Pick<Change, 'edits' | 'pages'>,
  most = Number.POSITIVE_INFINITY,
): string[] {
  const lines = edits.slice(0, most).map((edit) => {
    const successor = edit.successor ? ` (now ${edit.successor.id})` : '';
    return `  ${edit.op.padEnd(7)} ${edit.memory}  ${wordsOf(edit)}${successor}`;
  });
  if (edits.length > most) lines.push(`  and ${plural(edits.length - most, 'more note')}`);
  if (pages.length > 0) lines.push(`  ${plural(pages.length, 'wiki page')}`);
  return lines;
}

export function dreamLines(dream: Dream, change?: Change): string[] {
  const counted = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? `${name} ${count}` : []))
      .join(', ') || 'nothing to do';
  const diff = change ?? dream.proposal;
  return [
    `Dream ${dream.id}: ${dream.outcome ?? dream.status}`,
    ...(dream.extractions.length > 0
      ? [
          `  First it read the waiting sessions, which made ${plural(dream.extractions.length, 'change')}: see "dreamd log".`,
        ]
      : []),
    ...dream.phases.map(
      ({ name, ms, counts }) => `  ${name.padEnd(11)} ${String(ms).padStart(5)} ms  ${counted(counts)}`,
    ),
    ...(diff ? ['Changes:', ...diffLines(diff)] : []),
    ...dream.guard.map((objection) => `Held by the guard: ${objection}`),
    ...dream.skipped.map((id) => `Skipped ${id}, which was edited in the meantime.`),
    ...dream.warnings,
    ...(dream.error ? [dream.error.message, dream.error.hint] : []),
    ...(dream.outcome === 'proposed'
      ? [`Next: "dreamd dream apply ${dream.id}" or "dreamd dream discard ${dream.id}"`]
      : []),
    ...(dream.change ? [`To take it back: dreamd undo ${dream.change}`] : []),
  ];
}
