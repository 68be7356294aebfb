import { proposalOf } from '../dream/records.js';
import type { Evidence } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { readVersion } from '../notes/version.js';
import { yieldToEventLoop } from '../util/time.js';

/** The messages that notes cite, with those of notes that a waiting dream or an undo of a recent change would bring. */
export class Citations {
  private readonly bySession = new Map<string, Set<string>>();
  private readonly read = { version: -1, edit: 0, dreams: new Set<string>() };

  constructor(
    private readonly store: MemoryStore,
    private readonly since: string,
  ) {}

  /** Sorted. It is complete at the moment when it resolves. */
  async in(session: string): Promise<string[]> {
    for (let texts = this.unreadTexts(); texts.length > 0; texts = this.unreadTexts()) {
      for (const text of texts) {
        this.add(readVersion(text).evidence);
        await yieldToEventLoop();
      }
    }
    const { catalog } = this.store;
    if (this.read.version !== catalog.version)
      for (const { note } of catalog.files.values()) this.add(note?.evidence ?? []);
    this.read.version = catalog.version;
    return [...(this.bySession.get(session) ?? [])].sort();
  }

  private add(evidence: Evidence[]): void {
    for (const { session, message } of evidence)
      this.bySession.set(session, (this.bySession.get(session) ?? new Set<string>()).add(message));
  }

  private unreadTexts(): string[] {
    const { db } = this.store;
    const edits = db.all<{ pk: number; before: string | null }>(
      `SELECT e.pk, iif(c.at >= ? AND memory IS NOT NULL AND instr(before, 'evidence:'), before, NULL) AS before
       FROM edits e JOIN changes c ON c.pk = e.change WHERE e.pk > ? ORDER BY e.pk`,
      ...[this.since, this.read.edit],
    );
    this.read.edit = edits.at(-1)?.pk ?? this.read.edit;
    const proposed = db
      .all<{ id: string }>("SELECT id FROM dreams WHERE outcome = 'proposed'")
      .filter(({ id }) => !this.read.dreams.has(id) && this.read.dreams.add(id))
      .flatMap(({ id }) => proposalOf(db, id));
    return [...edits.map(({ before }) => before), ...proposed.map(({ memory, after }) => memory && after)].flatMap(
      (text) => text || [],
    );
  }
}
