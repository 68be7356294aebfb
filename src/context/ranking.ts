import { type Scope, scopeFolder } from '../notes/layout.js';
import { type Note, timesSaid } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import type { ScopeContents } from '../notes/scope-contents.js';
import { isDirective } from '../text/words.js';
import { compare, memoize, partitionPoint } from '../util/collections.js';
import { sum } from '../util/numbers.js';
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

/** The notes of some scopes in order of priority. After a change it moves only the notes that changed. */
class Ranking {
  /** A new array after each change, so that callers may cache by it. */
  notes: Note[] = [];
  private versions: number[] = [];
  /** How many notes the scopes had at those versions, wanted or not. */
  private count = 0;
  /** By id: a note that may replace an older one takes that one's rank, if it is higher than its own. */
  private inherited = new Map<string, Rank>();
  /** The ids of both notes of each such pair. */
  private paired = new Set<string>();

  constructor(
    private readonly scopes: ScopeContents[],
    private readonly missed: ReadonlySet<string>,
    private readonly isWanted: NoteFilter,
  ) {
    this.sortAll();
  }

  covers(scopes: ScopeContents[]): boolean {
    // A catalog never drops a scope, but one may have got its first note.
    return scopes.length === this.scopes.length;
  }

  update(): Note[] {
    if (this.scopes.every(({ version }, at) => version === this.versions[at])) return this.notes;
    const changes = this.scopes.map((scope, at) => scope.changedSince(this.versions[at] ?? 0));
    const ids = new Set(changes.flatMap((changed) => [...(changed ?? [])]));
    const current = this.scopes.flatMap(({ notes }) => [...ids].flatMap((id) => notes.get(id) ?? []));
    const touchesPair = current.some((note) => note.mayReplace) || [...ids].some((id) => this.paired.has(id));
    if (changes.includes(undefined) || ids.size > MAX_MOVED || touchesPair) this.sortAll();
    else this.move(ids, current);
    return this.notes;
  }

  private countInScopes(): number {
    return sum(this.scopes, ({ notes }) => notes.size);
  }

  private markUpToDate(): void {
    this.versions = this.scopes.map(({ version }) => version);
    this.count = this.countInScopes();
  }

  private ownRank(note: Note): Rank {
    const isMissed = this.missed.has(note.id) && !note.pinned;
    return isMissed ? { ...rankOf(note), priority: PRIORITY.indexOf('missed') } : rankOf(note);
  }

  private rank(note: Note): Rank {
    return this.inherited.get(note.id) ?? this.ownRank(note);
  }

  private sortAll(): void {
    const all = this.scopes.flatMap(({ notes }) => [...notes.values()]);
    this.inherited = new Map();
    this.paired = new Set();
    // Of two notes that may be at odds, the newer comes first, however often the older was said.
    for (const note of all) {
      if (!note.mayReplace) continue;
      const older = note.mayReplace.flatMap((id) => this.scopes.flatMap(({ notes }) => notes.get(id) ?? []));
      const [highest] = [note, ...older].map((each) => this.ownRank(each)).sort(byPriority);
      if (highest) this.inherited.set(note.id, { ...highest, note });
      for (const id of [note.id, ...note.mayReplace]) this.paired.add(id);
    }
    const ranks = all.filter(this.isWanted).map((note) => this.rank(note));
    this.notes = ranks.sort(byPriority).map(({ note }) => note);
    this.markUpToDate();
  }

  private move(changedIds: Set<string>, current: Note[]): void {
    const areAllNew = this.countInScopes() === this.count + changedIds.size;
    const notes = areAllNew ? [...this.notes] : this.notes.filter(({ id }) => !changedIds.has(id));
    for (const note of current.filter(this.isWanted)) {
      const rank = this.rank(note);
      const place = partitionPoint(notes, (other) => byPriority(this.rank(other), rank) < 0);
      notes.splice(place, 0, note);
    }
    this.notes = notes;
    this.markUpToDate();
  }
}

/** It must give the same answer for the same note, and be the same function at each call. */
export type NoteFilter = (note: Note) => boolean;

const ANY_NOTE: NoteFilter = () => true;
/** With more changed notes than this, sorting all is quicker. */
const MAX_MOVED = 200;
/** Bounds the memory of a home with many projects and many notes of the user's own. */
const MAX_CACHED_NOTES = 500_000;

/** By the set of missed notes, which is made anew with each repeat, then by filter, then by scopes. */
const cacheOf = memoize((_: ReadonlySet<string>) =>
  memoize((_: NoteFilter) => ({ size: 0, rankings: new Map<string, Ranking>() })),
);

/** The notes of these scopes, most needed first. The array is shared, so it must not be changed. */
export function rankedNotes({ catalog, db }: MemoryReader, scopes: Scope[], isWanted = ANY_NOTE): Note[] {
  const missed = repeatedUnserved(db);
  const cache = cacheOf(missed)(isWanted);
  const key = scopes.map(scopeFolder).join('\n');
  const contents = catalog.scopeContents(scopes);
  const known = cache.rankings.get(key);
  if (known?.covers(contents)) return known.update();

  const ranking = new Ranking(contents, missed, isWanted);
  if (cache.size > MAX_CACHED_NOTES) {
    cache.rankings.clear();
    cache.size = 0;
  }
  cache.rankings.set(key, ranking);
  // An empty ranking takes memory too.
  cache.size += ranking.notes.length + 100;
  return ranking.notes;
}
