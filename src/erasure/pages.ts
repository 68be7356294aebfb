import { isComposed } from '../notes/composed-line.js';
import type { Edit } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import { WIKI_UNIT } from '../notes/page-updates.js';
import { purgePageEdit, unpurgedPageEdits } from '../storage/journal/purge.js';
import type { Erasure, ParagraphTest } from './erasure.js';

// A wiki paragraph that was written from task records links to no note, so erasure has to look for it.

const linesOf = (content: string | null): string[] => content?.split(/(?<=\n)/) ?? [];

const isErased = (test: ParagraphTest, line: string, path: string): boolean =>
  isComposed(line.trimEnd()) && test(line, path);

export function dropParagraphs({ store, draft, isErasedParagraph }: Erasure): void {
  for (const { path } of store.catalog.pages()) {
    const kept = linesOf(draft.content(path)).filter((line) => !isErased(isErasedParagraph, line, path));
    draft.write(path, kept.join(''), WIKI_UNIT);
  }
}

/** Whether it is an edit of a page that has such a paragraph, before or after. */
export const holdsParagraph = (
  { path, before, after }: Pick<Edit, 'path' | 'before' | 'after'>,
  test: ParagraphTest,
): boolean =>
  placeOf(path)?.kind === 'page' && [before, after].flatMap(linesOf).some((line) => isErased(test, line, path));

/** Erases the earlier versions of pages that held such a paragraph. */
export function purgePageHistory({ db, isErasedParagraph }: Erasure): void {
  const pks: number[] = [];
  for (const edit of unpurgedPageEdits(db)) if (holdsParagraph(edit, isErasedParagraph)) pks.push(edit.pk);
  for (const pk of pks) purgePageEdit(db, pk);
}
