import { compare, memoize } from '../base/collections.js';
import type { Catalog } from '../memory/catalog.js';
import { type Scope, scopeFolder } from '../memory/layout.js';
import { type Note, timesSaid } from '../memory/note.js';
import { isDirective } from '../text/words.js';

export const SECTIONS = ['Pinned', 'Standing rules', 'About the user', 'Project', 'References'] as const;

interface Rank {
  /** An index into `SECTIONS`. */
  section: number;
  weight: number;
  note: Note;
}

export const rankOf = memoize((note: Note): Rank => {
  const isWordedAsRule = isDirective(note.body);
  const isRule = note.author !== 'agent' && (note.type === 'feedback' || isWordedAsRule);
  const section = note.pinned ? 0 : isRule ? 1 : { feedback: 3, user: 2, project: 3, reference: 4 }[note.type];
  // How often it was said decides. Among equals, what is typed and worded as a rule beats what is only one of the two.
  return { note, section, weight: timesSaid(note) * 4 + Number(note.type === 'feedback') * 2 + Number(isWordedAsRule) };
});

export const isRule = (note: Note): boolean => rankOf(note).section <= 1;

const byPriority = (a: Rank, b: Rank): number =>
  a.section - b.section ||
  b.weight - a.weight ||
  compare(b.note.saidAt, a.note.saidAt) ||
  compare(a.note.id, b.note.id);

const cacheOf = memoize((_: Catalog) => ({ version: -1, lists: new Map<string, Note[]>() }));

/** The notes of these scopes, most needed first. The order is kept until a note changes. */
export function rankedNotes(catalog: Catalog, scopes: Scope[]): Note[] {
  const cache = cacheOf(catalog);
  if (cache.version !== catalog.version || cache.lists.size > 100) cache.lists.clear();
  cache.version = catalog.version;
  const key = scopes.map(scopeFolder).join('\n');
  const ranked =
    cache.lists.get(key) ??
    catalog
      .notes(scopes)
      .map(rankOf)
      .sort(byPriority)
      .map(({ note }) => note);
  cache.lists.set(key, ranked);
  return ranked;
}
