import { adapterFor } from '../../agents/adapters/index.js';
import type { Settings } from '../../config/settings.js';
import { startingContext } from '../../context/opening.js';
import { waitsForTrigger } from '../../context/triggers.js';
import { hasExpired, isProtected, NOTE_TYPES, type Note, searchTextOf } from '../../notes/note.js';
import type { MemoryStore } from '../../notes/store.js';
import { search } from '../../search/search.js';
import { fold } from '../../text/fold.js';
import { compare, groupBy, memoize, unique } from '../../util/collections.js';
import { type Clock, iso } from '../../util/time.js';
import { type CurrentNoteDependencies, currentNote } from '../current-note.js';
import { findScope, type ProjectFinder, type ScopeInput, scopesShown } from '../scopes.js';

export interface NoteBrowserDependencies extends CurrentNoteDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
  settings: Pick<Settings, 'context.budget'>;
  clock: Clock;
}

export interface NoteQuery extends ScopeInput {
  q?: string | undefined;
  type?: Note['type'] | undefined;
  author?: Note['author'] | undefined;
  /** Only the notes that quote this session, suggestions too. */
  session?: string | undefined;
  /** Only those of these notes that exist, in this order. */
  ids?: string[] | undefined;
}

export interface FoundNotes {
  notes: Note[];
  /** How many there are of each type, whichever type was asked for. */
  types: Record<string, number>;
}

export interface Outlook {
  /** It has room in the context that an agent's hook gets. */
  fits: boolean;
  /** Its date has passed, so the next dream retires it. */
  hasExpired: boolean;
}

const foldedText = memoize((note: Note) => fold(searchTextOf(note)));

const pinnedThenNewest = (a: Note, b: Note): number =>
  Number(b.pinned) - Number(a.pinned) || compare(b.saidAt, a.saidAt) || compare(a.id, b.id);

/** The web page's list of notes, with its filters and its search as one types. */
export class NoteBrowser {
  constructor(private readonly deps: NoteBrowserDependencies) {}

  /** The best matches first, or without `q` the pinned notes and then the newest. */
  find(query: NoteQuery): FoundNotes {
    const { q, ids, type, author, session } = query;
    let notes = this.candidates(query).filter(
      (note) =>
        (!author || note.author === author) &&
        (session === undefined || note.evidence.some((item) => item.session === session)),
    );
    if (q) notes = this.matching(notes, q);
    else if (!ids) notes.sort(pinnedThenNewest);
    const byType = groupBy(notes, (note) => note.type);
    return {
      notes: type ? (byType.get(type) ?? []) : notes,
      types: Object.fromEntries(NOTE_TYPES.map((name) => [name, byType.get(name)?.length ?? 0])),
    };
  }

  /** Whether the next session will start with a note. `project` says where to look, for a note of the user's scope. */
  outlook(id: string, project: string | null): Outlook {
    const { store, settings, clock } = this.deps;
    const note = currentNote(this.deps, id);
    const scope = { project: note.project ?? project, subagent: note.subagent };
    const maxBytes = Math.min(settings['context.budget'] * 4, adapterFor('claude-code').context.maxBytes);
    return {
      fits: waitsForTrigger(note) || startingContext(store, { scope, maxBytes }).included.includes(id),
      hasExpired: !isProtected(note) && hasExpired(note, iso(clock())),
    };
  }

  private candidates(query: NoteQuery): Note[] {
    const { catalog } = this.deps.store;
    const scopes = scopesShown(catalog, findScope(this.deps.projects, query), query.only);
    if (query.ids) return query.ids.flatMap((id) => catalog.note(id) ?? []);
    const served = catalog.notes(scopes);
    return query.session === undefined ? served : [...served, ...catalog.pendingNotes(scopes)];
  }

  /** Notes that contain every typed fragment come first, so that half a word finds them too. Search's other hits follow. */
  private matching(notes: Note[], q: string): Note[] {
    const { store, clock } = this.deps;
    const byId = new Map(notes.map((note) => [note.id, note]));
    const hits = search(store, { q, scope: undefined, in: 'memories', limit: Number.MAX_SAFE_INTEGER, now: clock() });
    const ranked = hits.flatMap(({ kind, id }) => (kind === 'memory' && byId.get(id)) || []);
    const fragments = fold(q).split(/\s+/);
    const containsAll = (note: Note): boolean =>
      note.id === q || fragments.every((fragment) => foldedText(note).includes(fragment));
    return unique([...ranked.filter(containsAll), ...notes.filter(containsAll).sort(pinnedThenNewest), ...ranked]);
  }
}
