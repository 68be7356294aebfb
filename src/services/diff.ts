import type { Edit } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import { bodyIn } from '../notes/note-versions.js';
import type { JournalEdit } from '../storage/journal/edits.js';
import { clip } from '../text/strings.js';
import { groupBy } from '../util/collections.js';

/** An edit from the journal, or one that a dream proposes. */
type AnyEdit = JournalEdit | (Edit & { reverted?: never; purged?: never });

export interface FileDiff {
  op: Edit['op'];
  /** Relative to the home. */
  path: string;
  before: string | null;
  after: string | null;
  reverted: boolean;
  purged: boolean;
}

export interface NoteDiff extends FileDiff {
  memory: string;
  /** The earlier path of a note that moved. */
  from: string | undefined;
  /** The note that took its place. `text` is null if that was erased. */
  successor: { id: string; text: string | null } | undefined;
}

export interface Diff {
  edits: NoteDiff[];
  pages: FileDiff[];
}

/** Gives a note's file as it was after the edits. */
type ContentOf = (memory: string) => string | null;

const SUCCESSOR_CHARS = 300;

const fileDiff = ({ op, path, before, after, reverted, purged }: AnyEdit): FileDiff => ({
  op,
  path: `memory/${path}`,
  before,
  after,
  reverted: Boolean(reverted),
  purged: Boolean(purged),
});

function successorOf(id: string, contentOf: ContentOf): NoteDiff['successor'] {
  const content = contentOf(id);
  return { id, text: content && clip(bodyIn(content), SUCCESSOR_CHARS) };
}

/** Edits as a person reads them. A move is two edits in the journal, and one here. */
export function diffOf(all: AnyEdit[], contentOf: ContentOf): Diff {
  const edits: NoteDiff[] = [];
  for (const [memory, steps] of groupBy(all, (edit) => edit.memory)) {
    const main = steps.find((step) => step.after !== null) ?? steps[0];
    if (memory === null || !main) continue;
    const old = steps.find((step) => step.before !== null);
    edits.push({
      ...fileDiff(main),
      memory,
      before: old?.before ?? null,
      from: old && old.path !== main.path ? fileDiff(old).path : undefined,
      successor: main.successor && main.successor !== memory ? successorOf(main.successor, contentOf) : undefined,
    });
  }
  return { edits, pages: all.filter(({ path }) => placeOf(path)?.kind === 'page').map(fileDiff) };
}
