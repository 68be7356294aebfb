import { dreamsWhere, proposalOf } from '../dream/records.js';
import { isComposed } from '../notes/composed-line.js';
import type { Draft, Edit } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import { UPKEEP_UNIT } from '../notes/page-upkeep.js';
import type { MemoryStore } from '../notes/store.js';
import type { Database } from '../storage/database.js';

// A wiki paragraph that was written from task records links to no note, so erasure has to look for it.

/** Whether a paragraph of the page at `path` holds what is being erased. */
export type ParagraphTest = (line: string, path: string) => boolean;

const linesOf = (content: string | null): string[] => content?.split(/(?<=\n)/) ?? [];

const isErased = (test: ParagraphTest, line: string, path: string): boolean =>
  isComposed(line.trimEnd()) && test(line, path);

export function dropParagraphs({ catalog }: MemoryStore, draft: Draft, test: ParagraphTest): void {
  for (const { path } of catalog.pages()) {
    const kept = linesOf(draft.content(path)).filter((line) => !isErased(test, line, path));
    draft.write(path, kept.join(''), UPKEEP_UNIT);
  }
}

/** Erases the earlier versions of pages that held such a paragraph, and the proposals that would write one. */
export function purgeParagraphs(db: Database, test: ParagraphTest): void {
  const holdsOne = ({ path, before, after }: Pick<Edit, 'path' | 'before' | 'after'>): boolean =>
    placeOf(path)?.kind === 'page' && [before, after].flatMap(linesOf).some((line) => isErased(test, line, path));
  const pks: number[] = [];
  for (const edit of db.iterate<Edit & { pk: number }>("SELECT * FROM edits WHERE path LIKE '%/wiki/%' AND NOT purged"))
    if (holdsOne(edit)) pks.push(edit.pk);
  for (const pk of pks) db.run('UPDATE edits SET before = NULL, after = NULL, purged = 1 WHERE pk = ?', pk);
  for (const { id } of dreamsWhere(db, 'proposal IS NOT NULL'))
    if (proposalOf(db, id).some(holdsOne))
      db.run("UPDATE dreams SET proposal = NULL, outcome = 'discarded' WHERE id = ?", id);
}
