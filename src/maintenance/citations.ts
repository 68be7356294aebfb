import { proposedEdits } from '../dream/records.js';
import type { Evidence } from '../notes/note.js';
import { readVersion } from '../notes/note-versions.js';
import type { MemoryStore } from '../notes/store.js';
import { idsOfDreamsWithProposal } from '../storage/dreams.js';
import { earlierVersionsWithEvidence } from '../storage/journal/citations.js';
import { yieldToEventLoop } from '../util/time.js';

/**
 * The messages that retention must keep: those cited by a note, by a dream that waits for review, or by a version that
 * undoing a change made after `since` would bring back. Each call reads only what is new since the last.
 */
export class Citations {
  private readonly bySession = new Map<string, Set<string>>();
  private catalogVersionRead = -1;
  private lastEditRead = 0;
  private readonly dreamsRead = new Set<string>();

  constructor(
    private readonly store: Pick<MemoryStore, 'db' | 'catalog'>,
    private readonly since: string,
  ) {}

  /** The ids of a session's cited messages, sorted. The list is complete at the time when it resolves. */
  async citedIn(session: string): Promise<string[]> {
    // Parsing thousands of versions takes seconds, and other work may add more while this yields.
    for (let texts = this.unreadTexts(); texts.length > 0; texts = this.unreadTexts()) {
      for (const text of texts) {
        this.add(readVersion(text).evidence);
        await yieldToEventLoop();
      }
    }
    const { catalog } = this.store;
    if (this.catalogVersionRead !== catalog.version)
      for (const { note } of catalog.files.values()) this.add(note?.evidence ?? []);
    this.catalogVersionRead = catalog.version;
    return [...(this.bySession.get(session) ?? [])].sort();
  }

  private add(evidence: Evidence[]): void {
    for (const { session, message } of evidence)
      this.bySession.set(session, (this.bySession.get(session) ?? new Set<string>()).add(message));
  }

  private unreadTexts(): string[] {
    return [...this.unreadVersions(), ...this.unreadProposals()];
  }

  private unreadVersions(): string[] {
    const edits = earlierVersionsWithEvidence(this.store.db, this.lastEditRead, this.since);
    this.lastEditRead = edits.at(-1)?.pk ?? this.lastEditRead;
    return edits.flatMap(({ before }) => before ?? []);
  }

  private unreadProposals(): string[] {
    const { db } = this.store;
    const unread = idsOfDreamsWithProposal(db).filter((id) => !this.dreamsRead.has(id));
    for (const id of unread) this.dreamsRead.add(id);
    return unread.flatMap((id) => proposedEdits(db, id)).flatMap(({ memory, after }) => (memory && after ? after : []));
  }
}
