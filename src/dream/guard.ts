import type { Usage } from '../context/usage.js';
import { quoteHolds } from '../learn/validate/quotes.js';
import { scopeFolder } from '../notes/layout.js';
import { isProtected, type Note } from '../notes/note.js';
import { profileOf } from '../search/lexical/memory-search.js';
import { groupBy } from '../util/collections.js';
import type { Workspace } from './orient.js';

const RETIREMENT = { minNotes: 20, maxShare: 1 / 4 };

const finds = (terms: string, note: Note): boolean =>
  terms.split(' ').some((term) => profileOf(note).repeats.has(term));

/** Checks a dream's result against its snapshot. Returns the reasons why a person should look before it applies. */
export function guard(
  { draft, snapshot, store }: Pick<Workspace, 'draft' | 'snapshot' | 'store'>,
  usage: Usage,
): string[] {
  const before = new Map(snapshot.map((note) => [note.id, note]));
  const after = new Map(draft.applyTo(snapshot).map((note) => [note.id, note]));
  const removals = new Map(
    draft
      .edits()
      .filter((edit) => edit.after === null)
      .map((edit) => [edit.memory, edit]),
  );
  const vanished = snapshot.filter((note) => !after.has(note.id));
  const objections: string[] = [];

  const evidenceKey = (item: Note['evidence'][number]): string =>
    JSON.stringify([item.session, item.message, item.quote]);
  const changed = [...after.values()].filter((note) => before.get(note.id) !== note);
  const knownEvidence = new Set(
    [...vanished, ...changed.flatMap((note) => before.get(note.id) ?? [])].flatMap((note) =>
      note.evidence.map(evidenceKey),
    ),
  );
  for (const note of changed) {
    const isUngrounded = note.learned && note.evidence.length === 0 && !before.has(note.id);
    if (
      isUngrounded ||
      note.evidence.some((item) => !knownEvidence.has(evidenceKey(item)) && !quoteHolds(store.db, item))
    ) {
      objections.push(`A quote of memory ${note.id} is not in its transcript.`);
    }
  }

  for (const note of vanished) {
    let removal = removals.get(note.id);
    // Its successor may itself have been merged, replaced or expired.
    for (let hops = 0; removal?.successor && !after.has(removal.successor) && hops < removals.size; hops++)
      removal = removals.get(removal.successor);
    const successor = after.get(removal?.successor ?? '');
    if (isProtected(note)) objections.push(`Memory ${note.id} is pinned or hand-written, and would be lost.`);
    else if (!successor && removal?.op !== 'expire')
      objections.push(`Memory ${note.id} would vanish without being merged, replaced or expired.`);
    else if (successor && removal?.op === 'merge' && removals.get(note.id)?.op === 'merge') {
      if (usage.queriesThatFound(note.id).some((terms) => finds(terms, note) && !finds(terms, successor))) {
        objections.push(`A search that found memory ${note.id} would not find its successor ${successor.id}.`);
      }
    }
  }

  for (const [folder, notes] of groupBy(
    snapshot.filter((note) => !note.pending),
    scopeFolder,
  )) {
    const retired = notes.filter((note) => !after.has(note.id) && removals.get(note.id)?.op !== 'merge').length;
    if (notes.length >= RETIREMENT.minNotes && retired > notes.length * RETIREMENT.maxShare) {
      objections.push(`It would retire ${retired} of the ${notes.length} notes in memory/${folder}.`);
    }
  }
  return objections;
}
