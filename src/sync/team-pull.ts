import type { Draft } from '../notes/draft.js';
import { forgottenUntil } from '../notes/forgotten.js';
import { notePath, type Scope, sameScope } from '../notes/layout.js';
import { type Note, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { historyOf, revisionOf } from '../storage/journal/edits.js';
import { type Seen, saveSeen, seenIn } from '../storage/sync-seen.js';
import { digest } from '../util/ids.js';
import { noteFileOf } from './merge-note.js';
import { isObstructed, obstructionWarning } from './obstructions.js';
import { ADOPTED } from './review.js';
import type { SyncRun } from './sync-run.js';
import { hashOf, type TeamBranch, type TeamFile, wordsOf } from './team-files.js';

/** Whether the note has the file's wording, or had it in an earlier revision. */
function everHadWording(store: MemoryStore, note: Note, file: TeamFile): boolean {
  const earlier = historyOf(store.db, note.id).flatMap(({ path, after }) =>
    after === null ? [] : noteFileOf(note.id, path, after, note.updatedAt).note,
  );
  return [note, ...earlier].some((version) => hashOf(version) === hashOf(file));
}

const isTeammates = (note: Note | undefined): note is Note => note?.author === 'team';

/**
 * Applies the changes on a team's branch to one project. All new words wait for review.
 *
 * A teammate's note has a local copy. A new wording of a note that is already in use arrives as a second note, an update,
 * which waits beside the first.
 */
export class TeamPull {
  private readonly store: MemoryStore;
  private readonly scope: Scope;
  private readonly formerProjectIds: string[];
  private readonly seen: Map<string, Seen>;
  private readonly unsavedSeen: Seen[] = [];

  /** `own` holds the person's own notes, shared or not, by their names on the branch. */
  constructor(
    private readonly run: SyncRun,
    private readonly project: string,
    private readonly branch: TeamBranch,
    private readonly own: Map<string, Note>,
  ) {
    const { store, projects } = run.deps;
    this.store = store;
    this.scope = { project, subagent: null };
    this.formerProjectIds = projects
      .all()
      .filter(({ id, movedTo }) => movedTo && projects.rootOf(id) === project)
      .map(({ id }) => id);
    this.seen = seenIn(store.db, project);
  }

  async pull(): Promise<void> {
    const { files, withdrawn } = this.branch;
    await this.run.commitInBatches(
      [...files.keys(), ...withdrawn.keys()],
      (name, draft) => this.apply(draft, name),
      () => saveSeen(this.store.db, this.project, this.unsavedSeen.splice(0)),
    );
  }

  /**
   * The id of the local copy of a name, or with the hash of a wording the id of that update. It is the same on each of the
   * person's machines, so that personal sync treats their copies as one note.
   */
  private idOf(name: string, hash?: string): string {
    const subject = hash === undefined ? name : `${name}\n${hash}`;
    const idIn = (project: string): string => `t${digest(`${project}\n${subject}`, 12)}`;
    return this.formerProjectIds.map(idIn).find((id) => this.noteWith(id)) ?? idIn(this.project);
  }

  private noteWith(id: string): Note | undefined {
    const { catalog } = this.store;
    return catalog.files.get(catalog.pathOf(id) ?? '')?.note;
  }

  /** Whether the person wrote the note with this name, though they may since have deleted it. */
  private isOwn(name: string): boolean {
    if (this.own.has(name) || this.seen.get(name)?.own === 1) return true;
    return name.startsWith('m') && revisionOf(this.store.db, name) > 0;
  }

  /** The person's own note can arrive through the team before personal sync brings it. Finds that duplicate. */
  private duplicateOfOwn(name: string, hash: string | null): Note | undefined {
    const own = this.own.get(name);
    const update = own && hash === hashOf(own) ? this.noteWith(this.idOf(name, hash)) : undefined;
    return [this.noteWith(this.idOf(name)), update].find(isTeammates);
  }

  private apply(draft: Draft, name: string): void {
    const file = this.branch.files.get(name);
    const seen = this.seen.get(name);
    const hash = file ? hashOf(file) : null;
    const at = file?.at ?? this.branch.withdrawn.get(name) ?? '';
    const hasChanged = hash !== seen?.hash && at >= (seen?.at ?? '');
    const isOwn = this.isOwn(name);
    const duplicate = isOwn ? this.duplicateOfOwn(name, hash) : undefined;
    if (!hasChanged && !duplicate) return;

    const copy = this.noteWith(this.idOf(name));
    const touchedPaths = [copy?.path, duplicate?.path, notePath(this.scope, this.idOf(name))];
    const blocked = touchedPaths.find((path) => path && isObstructed(this.store, path));
    if (blocked) {
      this.run.warn(obstructionWarning(this.store, blocked));
      return;
    }
    if (duplicate) this.withdraw(draft, duplicate);
    if (!hasChanged) return;

    if (!isOwn) {
      this.applyToCopy(draft, name, file, copy);
      this.unsavedSeen.push({ name, own: 0, hash, at });
    } else if (this.applyToOwn(draft, name, file)) this.unsavedSeen.push({ name, own: 1, hash, at });
  }

  /** Offers someone else's edit of the person's shared note for review. Returns false if the file is no such edit. */
  private applyToOwn(draft: Draft, name: string, file: TeamFile | undefined): boolean {
    const own = this.own.get(name);
    if (!file || !own?.shared || everHadWording(this.store, own, file)) return false;
    this.addForReview(draft, this.idOf(name, hashOf(file)), file, own.id);
    return true;
  }

  /** With no `file`, its author has withdrawn the note. */
  private applyToCopy(draft: Draft, name: string, file: TeamFile | undefined, copy: Note | undefined): void {
    // An earlier update goes if it was never reviewed, or if the note is withdrawn.
    const earlier = this.noteWith(this.idOf(name, this.seen.get(name)?.hash ?? ''));
    if (isTeammates(earlier) && (earlier.pending || !file)) this.withdraw(draft, earlier);

    if (file && copy) this.updateCopy(draft, name, file, copy);
    else if (file) this.addForReview(draft, this.idOf(name), file);
    else if (isTeammates(copy)) this.withdraw(draft, copy);
  }

  private updateCopy(draft: Draft, name: string, file: TeamFile, copy: Note): void {
    if (hashOf(copy) === hashOf(file)) return;
    const isUntouched = this.isUntouched(copy);
    if (isUntouched && copy.pending) draft.put({ ...copy, ...this.fieldsOf(file) });
    // The words that the person accepted stay in use until they accept the new ones.
    else if (isUntouched || !everHadWording(this.store, copy, file))
      this.addForReview(draft, this.idOf(name, hashOf(file)), file, copy.id);
  }

  /** The person has not reworded it, moved it, or said the same themselves. */
  private isUntouched(note: Note): boolean {
    return note.author === 'team' && !note.handWritten && note.evidence.length === 0 && sameScope(note, this.scope);
  }

  private fieldsOf(file: TeamFile): Partial<Note> {
    const { author: sharedBy, saidAt } = file;
    return { ...wordsOf(file), author: 'team', shared: true, pending: true, stale: null, sharedBy, saidAt };
  }

  private addForReview(draft: Draft, id: string, file: TeamFile, conflictsWith?: string): void {
    if (this.noteWith(id) || forgottenUntil(this.store.catalog, this.scope, file.body)) return;
    const fields = { ...this.fieldsOf(file), id, path: notePath(this.scope, id), conflictsWith };
    draft.put(newNote(this.scope, file.body, draft.now, fields));
  }

  /** Deletes a copy with no tombstone, since its author may share it again. One that the person has touched becomes theirs. */
  private withdraw(draft: Draft, note: Note): void {
    if (this.isUntouched(note)) draft.write(note.path, null, note.id, { memory: note.id });
    else draft.put({ ...note, ...ADOPTED });
  }
}
