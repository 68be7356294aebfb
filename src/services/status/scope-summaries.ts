import type { Note } from '../../notes/note.js';
import type { ScopeContents } from '../../notes/scope-contents.js';

/** Figures about some notes, which can be kept up to date one note at a time. */
export interface Summary {
  add(note: Note): void;
  remove(note: Note): void;
}

interface Entry<Kind> {
  summary: Kind;
  version: number;
  /** The notes that are in the summary, as they were when they were added. */
  added: Map<string, Note>;
}

/** For each scope, a summary of the notes that pass a filter, pending ones too. After a write it reads only what changed. */
export class ScopeSummaries<Kind extends Summary> {
  private readonly entries = new Map<ScopeContents, Entry<Kind>>();

  constructor(
    private readonly createSummary: () => Kind,
    private readonly isWanted: (note: Note) => boolean,
  ) {}

  of(contents: ScopeContents): Kind {
    const entry = this.entries.get(contents);
    if (entry?.version === contents.version) return entry.summary;
    const changed = entry && contents.changedSince(entry.version);
    if (entry && changed) return this.update(entry, contents, changed);

    const fresh = { summary: this.createSummary(), version: 0, added: new Map() };
    this.entries.set(contents, fresh);
    return this.update(fresh, contents, new Set([...contents.notes.keys(), ...contents.pending.keys()]));
  }

  private update(entry: Entry<Kind>, contents: ScopeContents, ids: Set<string>): Kind {
    const { summary, added } = entry;
    for (const id of ids) {
      const old = added.get(id);
      if (old) {
        summary.remove(old);
        added.delete(id);
      }
      const note = contents.notes.get(id) ?? contents.pending.get(id);
      if (note && this.isWanted(note)) {
        summary.add(note);
        added.set(id, note);
      }
    }
    entry.version = contents.version;
    return summary;
  }
}
