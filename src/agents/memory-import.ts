import { dirname } from 'node:path';
import type { Env } from '../config/home.js';
import type { Draft } from '../notes/draft.js';
import { forgottenUntil } from '../notes/forgotten.js';
import { notePath, type Scope } from '../notes/layout.js';
import { cleanBody, isProtected, type Note, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { ProjectHint } from '../projects/directory.js';
import type { Projects } from '../projects/projects.js';
import { revisionOf } from '../storage/journal/edits.js';
import { DreamdError } from '../util/errors.js';
import { newId } from '../util/ids.js';
import { iso } from '../util/time.js';
import { type Fingerprint, fingerprintOf, firstIdOf, type Imported, ImportedSections } from './imported-sections.js';
import type { Intake } from './intake.js';
import { claudeFolderOf, cwdIn, type MemoryFile, projectOfClaudeFolder, readMemoryFile } from './memory-file.js';

interface ImportDependencies {
  store: MemoryStore;
  projects: Pick<Projects, 'register'>;
  intake: Pick<Intake, 'isExcluded'>;
  env: Env;
}

/** The project or folder that the caller named, and the folder to use if neither that nor the file gives one. */
type Given = ProjectHint & { defaultCwd?: string | undefined };

/** A section as it is to be copied. */
interface Copy {
  key: string;
  body: string;
  place: ProjectHint;
}

/** Copies one file. Its notes are observations, since a model wrote that text. */
class FileImport {
  readonly draft: Draft;
  private readonly file: MemoryFile;
  private readonly saidAt: string;
  /** The project of the whole file. Undefined for Codex's memory, where each section names its own. */
  private readonly place: ProjectHint | undefined;

  constructor(
    private readonly deps: ImportDependencies,
    path: string,
    private readonly given: Given,
  ) {
    this.draft = deps.store.draft();
    this.file = readMemoryFile(path);
    this.saidAt = iso(Math.min(this.file.writtenAt, Date.parse(this.draft.now)));
    const claudeFolder = claudeFolderOf(path);
    if (given.project || given.cwd) this.place = given;
    else if (claudeFolder) this.place = { cwd: projectOfClaudeFolder(claudeFolder) };
    else if (!/[/\\]memories(?:[/\\]|$)/.test(dirname(path))) this.place = { cwd: given.defaultCwd };
  }

  copies(): Copy[] {
    return this.file.sections.map(({ key, body }) => ({
      key,
      body: cleanBody(body),
      place: this.place ?? { cwd: cwdIn(body, this.deps.env) },
    }));
  }

  fingerprint({ key, body }: Copy): Fingerprint {
    return fingerprintOf(key, { ...this.file.fields, body });
  }

  private scopeOf({ place }: Copy): Scope {
    const isAboutUser = this.file.fields.type === 'user' && !this.given.project;
    return { project: isAboutUser ? null : this.deps.projects.register(place), subagent: null };
  }

  /** The note, unless a person has since edited, pinned or forgotten it. */
  private changeable({ note: id }: Imported): Note | undefined {
    const note = this.deps.store.catalog.note(id);
    return note?.author === 'agent' && !isProtected(note) ? note : undefined;
  }

  create(id: string, copy: Copy): void {
    const { db, catalog } = this.deps.store;
    if (catalog.note(id) || revisionOf(db, id) > 0) return;
    const scope = this.scopeOf(copy);
    // A later time on the file does not mean that this was said again.
    if (forgottenUntil(catalog, scope, copy.body)) return;
    const fields = { ...this.file.fields, id, path: notePath(scope, id), saidAt: this.saidAt };
    this.draft.put(newNote(scope, copy.body, this.draft.now, { ...fields, author: 'agent' }));
  }

  update(earlier: Imported, copy: Copy): void {
    const note = this.changeable(earlier);
    const now = this.fingerprint(copy);
    if (!note || now.whole === earlier.whole) return;
    // If only the heading has changed, the note keeps its date.
    const saidAt = now.text === earlier.text ? note.saidAt : this.saidAt;
    const updated = this.draft.put({ ...note, ...this.file.fields, body: copy.body, saidAt });
    if (this.place || cwdIn(note.body, this.deps.env) === copy.place.cwd) return;
    const scope = this.scopeOf(copy);
    if (scope.project !== note.project) this.draft.move(updated, scope);
  }

  /** It leaves no tombstone, since no person asked for it to be forgotten. */
  remove(earlier: Imported): void {
    const note = this.changeable(earlier);
    if (note) this.draft.write(note.path, null, note.id, { memory: note.id });
  }
}

/**
 * Copies one file of Claude Code's or Codex's own memory into notes, and only reads it. Importing it again brings those
 * notes in line with it. Returns how many notes were written or removed.
 */
export function importMemoryFile(deps: ImportDependencies, path: string, given: Given): number {
  const { store, intake } = deps;
  const job = new FileImport(deps, path, given);
  const copies = job.copies();
  const isExcluded = copies.map(({ place }) => intake.isExcluded(place));
  if (copies.length > 0 && !isExcluded.includes(false))
    throw new DreamdError('excluded', 'Its project is in agents.exclude.', 'Take it out of that list first.');

  const record = new ImportedSections(store, path);
  const { earlier, removed } = record.match(copies.map((copy) => job.fingerprint(copy)));
  const imported = copies.flatMap((copy, at): Imported | [] => {
    const before = earlier[at];
    if (isExcluded[at]) return before ?? [];
    // After the first import, a new section gets a random id: the id from its key may belong to a renamed or removed
    // note.
    const note = before?.note ?? (record.isFirstImport ? firstIdOf(path, copy.key) : newId('i'));
    if (before) job.update(before, copy);
    else job.create(note, copy);
    return { ...job.fingerprint(copy), note };
  });
  for (const gone of removed) job.remove(gone);
  const edits = job.draft.edits();
  store.commit(edits, { cause: 'import', alongside: () => record.save(imported) });
  return new Set(edits.map(({ memory }) => memory)).size;
}
