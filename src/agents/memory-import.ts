import { dirname } from 'node:path';
import type { Env } from '../config/home.js';
import type { Draft } from '../notes/draft.js';
import { forgottenUntil } from '../notes/forgotten.js';
import { revisionOf } from '../notes/journal.js';
import { notePath, type Scope } from '../notes/layout.js';
import { cleanBody, isProtected, type Note, newNote } from '../notes/note.js';
import type { ProjectHint } from '../projects/projects.js';
import { DreamdError } from '../util/errors.js';
import { newId } from '../util/ids.js';
import { iso } from '../util/time.js';
import type { AgentParts } from './events.js';
import { type Fingerprint, fingerprintOf, firstIdOf, type Imported, ImportedSections } from './imported-sections.js';
import { claudeFolderOf, cwdIn, type MemoryFile, projectOfClaudeFolder, readMemoryFile } from './memory-file.js';

type ImportParts = AgentParts & { env: Env };
type Given = ProjectHint & { defaultCwd?: string | undefined };

/** A section as it is to be copied. */
interface Copy {
  key: string;
  body: string;
  place: ProjectHint;
}

/** Copies one file. Its notes are an agent's, since a model wrote that text. */
class FileImport {
  readonly draft: Draft;
  private readonly file: MemoryFile;
  private readonly saidAt: string;
  /** Where all of the file belongs, unless each section says so itself, as in Codex's memory. */
  private readonly place: ProjectHint | undefined;

  constructor(
    private readonly parts: ImportParts,
    path: string,
    private readonly given: Given,
  ) {
    this.draft = parts.store.draft();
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
      place: this.place ?? { cwd: cwdIn(body, this.parts.env) },
    }));
  }

  fingerprint({ key, body }: Copy): Fingerprint {
    return fingerprintOf(key, { ...this.file.fields, body });
  }

  private scopeOf({ place }: Copy): Scope {
    const isAboutUser = this.file.fields.type === 'user' && !this.given.project;
    return { project: isAboutUser ? null : this.parts.projects.register(place), subagent: null };
  }

  /** The note, unless a person has since edited, pinned or forgotten it. */
  private changeable({ note: id }: Imported): Note | undefined {
    const note = this.parts.store.catalog.note(id);
    return note?.author === 'agent' && !isProtected(note) ? note : undefined;
  }

  create(id: string, copy: Copy): void {
    const { db, catalog } = this.parts.store;
    if (catalog.note(id) || revisionOf(db, id) > 0) return;
    const scope = this.scopeOf(copy);
    // A later time on the file does not mean that this was said again.
    if (forgottenUntil(catalog, scope, copy.body)) return;
    const fields = { ...this.file.fields, id, path: notePath(scope, id), saidAt: this.saidAt };
    this.draft.put(newNote(scope, copy.body, this.draft.now, { ...fields, author: 'agent' }));
  }

  update(earlier: Imported, copy: Copy): void {
    const [note, now] = [this.changeable(earlier), this.fingerprint(copy)];
    if (!note || now.whole === earlier.whole) return;
    // Under a new heading, the same text is as old as it was.
    const saidAt = now.text === earlier.text ? note.saidAt : this.saidAt;
    const updated = this.draft.put({ ...note, ...this.file.fields, body: copy.body, saidAt });
    if (this.place || cwdIn(note.body, this.parts.env) === copy.place.cwd) return;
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
export function importMemoryFile(parts: ImportParts, path: string, given: Given): number {
  const { store, intake } = parts;
  const job = new FileImport(parts, path, given);
  const copies = job.copies();
  const isExcluded = copies.map(({ place }) => intake.isExcluded(place));
  if (copies.length > 0 && !isExcluded.includes(false))
    throw new DreamdError('excluded', 'Its project is in agents.exclude.', 'Take it out of that list first.');

  const record = new ImportedSections(store, path);
  const { earlier, removed } = record.match(copies.map((copy) => job.fingerprint(copy)));
  const imported = copies.flatMap((copy, at): Imported | [] => {
    const before = earlier[at];
    if (isExcluded[at]) return before ?? [];
    // A key that comes back later may be that of a note that has since been renamed or removed.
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
