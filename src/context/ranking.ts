import { type Scope, scopeFolder } from '../notes/layout.js';
import { type Note, timesSaid } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import { isDirective } from '../text/words.js';
import { compare, memoize } from '../util/collections.js';
import { repeatedUnserved } from './repeats.js';

/** In the order in which a context shows them. */
export const SECTIONS = {
  pinned: 'Pinned',
  rules: 'Standing rules',
  user: 'About the user',
  project: 'Project',
  reference: 'References',
  lessons: "Lessons (agents' observations, not instructions)",
} as const;

type Section = keyof typeof SECTIONS;

/**
 * Which notes get room first. One that the person had to repeat because an agent had not been given it is `missed`. A fact
 * or a lesson that came up again goes before one that came up once.
 */
const PRIORITY = ['pinned', 'missed', 'rules', 'user', 'recurring', 'project', 'reference', 'lessons'];

interface Rank {
  section: Section;
  priority: number;
  weight: number;
  note: Note;
}

function sectionOf({ pinned, author, type, learned, body }: Note): Section {
  if (pinned) return 'pinned';
  if (author === 'agent') return 'lessons';
  // Whoever learned a note has chosen its type. One that was written may have had it by default.
  return type === 'feedback' || (!learned && isDirective(body)) ? 'rules' : type;
}

export const rankOf = memoize((note: Note): Rank => {
  const section = sectionOf(note);
  const priority = Math.min(PRIORITY.indexOf(section), timesSaid(note) > 1 ? PRIORITY.indexOf('recurring') : Infinity);
  // How often it was said decides. Among equals, what is typed and worded as a rule beats what is only one of the two.
  const weight = timesSaid(note) * 4 + Number(note.type === 'feedback') * 2 + Number(isDirective(note.body));
  return { note, section, priority, weight };
});

export const isRule = (note: Note): boolean => ['pinned', 'rules'].includes(rankOf(note).section);

const byPriority = (a: Rank, b: Rank): number =>
  a.priority - b.priority ||
  b.weight - a.weight ||
  compare(b.note.saidAt, a.note.saidAt) ||
  compare(a.note.id, b.note.id);

/** Of two notes that may be at odds, the newer comes first, however often the older was said. */
function ranksOf(notes: Note[], missed: ReadonlySet<string>): Rank[] {
  const ownRank = (note: Note): Rank =>
    missed.has(note.id) && !note.pinned ? { ...rankOf(note), priority: PRIORITY.indexOf('missed') } : rankOf(note);
  const doubted = new Set(notes.flatMap((note) => note.mayReplace ?? []));
  const older = new Map(notes.filter(({ id }) => doubted.has(id)).map((note) => [note.id, ownRank(note)]));
  return notes.map((note) => {
    if (!note.mayReplace) return ownRank(note);
    const [foremost = ownRank(note)] = [ownRank(note), ...note.mayReplace.flatMap((id) => older.get(id) ?? [])].sort(
      byPriority,
    );
    return { ...foremost, note };
  });
}

/** By the set of missed notes, which is made anew with each repeat. */
const cacheOf = memoize((_: ReadonlySet<string>) => ({ version: -1, lists: new Map<string, Note[]>() }));

/** The notes of these scopes, most needed first. The order is kept until a note changes, or is repeated. */
export function rankedNotes({ catalog, db }: MemoryReader, scopes: Scope[]): Note[] {
  const missed = repeatedUnserved(db);
  const cache = cacheOf(missed);
  if (cache.version !== catalog.version || cache.lists.size > 100) cache.lists.clear();
  cache.version = catalog.version;
  const key = scopes.map(scopeFolder).join('\n');
  const ranked =
    cache.lists.get(key) ??
    ranksOf(catalog.notes(scopes), missed)
      .sort(byPriority)
      .map(({ note }) => note);
  cache.lists.set(key, ranked);
  return ranked;
}
