import type { IncomingMessage, Rewind } from '../../storage/messages/types.js';
import type { Sink } from './format.js';

const MAX_PARENTS = 8;

/** A record's parent: its id, null for a root, or undefined if it is not known. */
type Parent = string | null | undefined;

/**
 * Follows a transcript whose records each name their parent. A prompt's own parent may be a record that was written
 * along with it, such as a hook's output, so the records above that one count as its parents too.
 */
export class Tree {
  /** The parent of each record since the last one that belongs to the conversation. */
  private readonly bookkeeping = new Map<string, string | undefined>();
  /** Stands for the parent of every root. */
  private root: string | undefined;
  private lastWasRoot = false;

  /** For bookkeeping, and for text that the agent program injected. */
  addBookkeeping(id: string, parent: Parent): void {
    this.bookkeeping.set(id, this.nameOf(id, parent));
    if (this.bookkeeping.size > MAX_PARENTS) this.bookkeeping.delete(this.bookkeeping.keys().next().value ?? '');
  }

  /** For a prompt, a reply or a tool's result. Returns its parents, nearest first. */
  addMessage(id: string, parent: Parent): string[] {
    // Some tools write no parents at all, so two roots in a row show no rewind.
    if (parent === null && this.lastWasRoot) this.root = undefined;
    this.lastWasRoot = parent === null;
    const parents: string[] = [];
    for (let next = this.nameOf(id, parent); next && parents.length < MAX_PARENTS; next = this.bookkeeping.get(next))
      parents.push(next);
    this.bookkeeping.clear();
    return parents;
  }

  private nameOf(id: string, parent: Parent): string | undefined {
    if (parent !== null) return parent;
    this.root ??= `above ${id}`;
    return this.root;
  }
}

/** A record of a rewind is stored as a message, so that it is applied once however often its file is posted. */
export const addRewind = (
  sink: Sink,
  record: Pick<IncomingMessage, 'id' | 'line' | 'timestamp'>,
  rewinds: Rewind,
): void => sink.add({ ...record, role: 'system', origin: 'harness', text: '[The conversation was rewound]', rewinds });
