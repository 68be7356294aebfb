import type { Draft } from '../notes/draft.js';
import { forgottenUntil } from '../notes/forgotten.js';
import { historyOf, revisionOf } from '../notes/journal.js';
import { notePath, type Scope, sameScope } from '../notes/layout.js';
import { type Note, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { type Seen, saveSeen, seenIn } from '../storage/sync-seen.js';
import { digest } from '../util/ids.js';
import { isObstructed, obstructed } from './checks.js';
import type { Round } from './exchange.js';
import { noteFileOf } from './merge-note.js';
import { ADOPTED } from './review.js';
import { hashOf, type TeamBranch, type TeamFile, wordsOf } from './team-files.js';

function everSaid(store: MemoryStore, note: Note, file: TeamFile): boolean {
  const earlier = historyOf(store.db, note.id).flatMap(({ path, after }) =>
    after === null ? [] : noteFileOf(note.id, path, after, note.updatedAt).note,
  );
  return [note, ...earlier].some((version) => hashOf(version) === hashOf(file));
}

/** Brings a team's news into one project. All new words wait for review. */
export class TeamIncoming {
  private readonly store: MemoryStore;
  private readonly scope: Scope;
  private readonly formerIds: string[];
  private readonly seen: Map<string, Seen>;
  private readonly dealtWith: Seen[] = [];

  /** `own` holds the person's own notes, shared or not, by their names on the branch. */
  constructor(
    private readonly round: Round,
    private readonly project: string,
    private readonly branch: TeamBranch,
    private readonly own: Map<string, Note>,
  ) {
    this.store = round.parts.store;
    this.scope = { project, subagent: null };
    const { projects } = round.parts;
    this.formerIds = projects
      .all()
      .flatMap(({ id, movedTo }) => (movedTo && projects.rootOf(id) === project ? id : []));
    this.seen = seenIn(this.store.db, project);
  }

  async run(): Promise<void> {
    const { files, withdrawn } = this.branch;
    await this.round.apply(
      [...files.keys(), ...withdrawn.keys()],
      (name, draft) => this.take(draft, name),
      () => saveSeen(this.store.db, this.project, this.dealtWith.splice(0)),
    );
  }

  /** The same on each of the person's machines, so that personal sync takes their copies for one note. */
  private idOf(...parts: string[]): string {
    const idIn = (project: string): string => `t${digest([project, ...parts].join('\n'), 12)}`;
    return this.formerIds.map(idIn).find((id) => this.noteWith(id)) ?? idIn(this.project);
  }

  private noteWith(id: string): Note | undefined {
    const { catalog } = this.store;
    return catalog.files.get(catalog.pathOf(id) ?? '')?.note;
  }

  private take(draft: Draft, name: string): void {
    const [file, seen, own] = [this.branch.files.get(name), this.seen.get(name), this.own.get(name)];
    const copy = this.noteWith(this.idOf(name));
    const isOwn = own !== undefined || seen?.own === 1 || (name.startsWith('m') && revisionOf(this.store.db, name) > 0);
    const hash = file ? hashOf(file) : null;
    const at = file?.at ?? this.branch.withdrawn.get(name) ?? '';
    const isNews = hash !== seen?.hash && at >= (seen?.at ?? '');
    // The person's own note may come back by way of the team, before personal sync brings it.
    const echo = own && hash === hashOf(own) ? this.noteWith(this.idOf(name, hash)) : undefined;
    const [spare] = isOwn ? [copy, echo].filter((note) => note?.author === 'team') : [];
    if (!isNews && !spare) return;

    const paths = [copy, spare].flatMap((note) => note?.path ?? []);
    const blocked = [...paths, notePath(this.scope, this.idOf(name))].find((path) => isObstructed(this.store, path));
    if (blocked) this.round.warn(obstructed(this.store, blocked));
    else if (spare) this.withdraw(draft, spare);
    if (blocked || !isNews) return;

    // A version that was never reviewed gives way to the newer one.
    const earlier = this.noteWith(this.idOf(name, seen?.hash ?? ''));
    if (!isOwn && earlier?.author === 'team' && (earlier.pending || !file)) this.withdraw(draft, earlier);

    if (isOwn) {
      if (!file || !own?.shared || everSaid(this.store, own, file)) return;
      this.propose(draft, this.idOf(name, hashOf(file)), file, own.id);
    } else if (file) this.update(draft, name, file, copy);
    else if (copy?.author === 'team') this.withdraw(draft, copy);
    this.dealtWith.push({ name, own: isOwn ? 1 : 0, hash, at });
  }

  private update(draft: Draft, name: string, file: TeamFile, copy: Note | undefined): void {
    if (!copy) this.propose(draft, this.idOf(name), file);
    else if (hashOf(copy) === hashOf(file)) return;
    else if (this.isUntouched(copy) && copy.pending) draft.put({ ...copy, ...this.fieldsOf(file) });
    // The words that the person accepted stay in use until they accept the new ones.
    else if (this.isUntouched(copy) || !everSaid(this.store, copy, file))
      this.propose(draft, this.idOf(name, hashOf(file)), file, copy.id);
  }

  /** The person has not reworded it, moved it, or said the same themselves. */
  private isUntouched(note: Note): boolean {
    return note.author === 'team' && !note.handWritten && note.evidence.length === 0 && sameScope(note, this.scope);
  }

  private fieldsOf(file: TeamFile): Partial<Note> {
    const { author: sharedBy, saidAt } = file;
    return { ...wordsOf(file), author: 'team', shared: true, pending: true, stale: null, sharedBy, saidAt };
  }

  private propose(draft: Draft, id: string, file: TeamFile, conflictsWith?: string): void {
    if (this.noteWith(id) || forgottenUntil(this.store.catalog, this.scope, file.body)) return;
    const fields = { ...this.fieldsOf(file), id, path: notePath(this.scope, id), conflictsWith };
    draft.put(newNote(this.scope, file.body, draft.now, fields));
  }

  /** It leaves no tombstone: its author may share it again. */
  private withdraw(draft: Draft, note: Note): void {
    if (this.isUntouched(note)) draft.write(note.path, null, note.id, { memory: note.id });
    else draft.put({ ...note, ...ADOPTED });
  }
}
