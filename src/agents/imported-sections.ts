// Which note each section of an agent's memory file was copied into, so that a later import finds it again.
import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { digest } from '../util/ids.js';
import { claudeFolderOf, headingOf } from './memory-file.js';

/** Hashes only, since the text must not outlive the erasure of its note. */
export interface Fingerprint {
  /** Of the section's key. */
  key: string;
  /** Of all that is copied. */
  whole: string;
  /** Of its text without the heading, which a rename does not change. */
  text: string;
}

export interface Imported extends Fingerprint {
  note: string;
}

/** Among notes with no import record, only the first three sections with the same heading are looked for. */
const HEADING_OCCURRENCES = [1, 2, 3];

const shortHash = (text: string): string => digest(text, 12);

export const fingerprintOf = (key: string, note: Pick<Note, 'body'> & Partial<Note>): Fingerprint => ({
  key: shortHash(key),
  whole: shortHash(JSON.stringify([note.body, note.name ?? null, note.description ?? null])),
  text: shortHash(note.body.replace(/^#+ .*/, '').trim()),
});

/** The id that a section gets when its file is first imported. */
export const firstIdOf = (path: string, key: string): string => `i${shortHash(`${path}\n${key}`)}`;

/** The import record of one file. A folder's records are stored together, so that a renamed file is recognised. */
export class ImportedSections {
  private readonly stateKey: string;
  private readonly file: string;
  private readonly byFile: Record<string, Imported[]>;
  /** The files of the folder that were imported and are no longer there. */
  private readonly goneFiles: string[];
  readonly isFirstImport: boolean;

  constructor(
    private readonly store: MemoryStore,
    private readonly path: string,
  ) {
    const folder = realpathSync(dirname(path));
    // Two of Claude Code's projects may link to one folder, and each gets its own copy.
    this.stateKey = `imported ${digest(`${folder}\n${basename(claudeFolderOf(path) ?? '')}`)}`;
    this.file = shortHash(basename(path));
    this.byFile = JSON.parse(store.db.state(this.stateKey) ?? '{}');
    this.isFirstImport = this.byFile[this.file] === undefined;
    const present = new Set(readdirSync(folder).map(shortHash));
    this.goneFiles = Object.keys(this.byFile).filter((file) => !present.has(file));
  }

  /**
   * Finds by their ids the notes that an earlier version or another machine imported, and that so have no record here.
   */
  private unrecorded(): Imported[] {
    return [...this.store.catalog.files.values()].flatMap(({ note }) => {
      if (!note?.id.startsWith('i')) return [];
      const keys =
        note.name || note.description ? [''] : HEADING_OCCURRENCES.map((n) => `${headingOf(note.body)}\n${n}`);
      const key = keys.find((candidate) => firstIdOf(this.path, candidate) === note.id);
      return key === undefined ? [] : { ...fingerprintOf(key, note), note: note.id };
    });
  }

  /**
   * Pairs each section with its record from the last import, if any. `removed` has the records that no section matches.
   */
  match(sections: Fingerprint[]): { earlier: (Imported | undefined)[]; removed: Imported[] } {
    const own = new Set(this.byFile[this.file] ?? this.unrecorded());
    const ofGoneFiles = new Set(this.goneFiles.flatMap((file) => this.byFile[file] ?? []));
    const earlier: (Imported | undefined)[] = sections.map(() => undefined);
    // The most certain matches first: unchanged, then renamed, then edited, then in a file that was renamed.
    const passes = [
      [own, 'whole'],
      [own, 'text'],
      [own, 'key'],
      [ofGoneFiles, 'text'],
    ] as const;
    for (const [unmatched, field] of passes) {
      for (const [at, section] of sections.entries()) {
        earlier[at] ??= [...unmatched].find((candidate) => candidate[field] === section[field]);
        if (earlier[at]) unmatched.delete(earlier[at]);
      }
    }
    return { earlier, removed: [...own] };
  }

  save(imported: Imported[]): void {
    const taken = new Set(imported.map(({ note }) => note));
    for (const file of this.goneFiles)
      this.byFile[file] = this.byFile[file]?.filter(({ note }) => !taken.has(note)) ?? [];
    const json = JSON.stringify({ ...this.byFile, [this.file]: imported });
    if (json !== this.store.db.state(this.stateKey)) this.store.db.setState(this.stateKey, json);
  }
}
