import { ContextText, entryOf, type Size } from '../context/context-text.js';
import { rankOf, SECTIONS } from '../context/ranking.js';
import type { Catalog } from '../notes/catalog.js';
import { isForTeam } from '../notes/note.js';
import { redact } from '../text/redact.js';
import { compare } from '../util/collections.js';

const ORDER = Object.keys(SECTIONS);

/** A context of a project's shared notes, for a file that gets committed. Teammates with the same notes get the same text. */
export function sharedContext(
  catalog: Catalog,
  project: string,
  room: Size,
): { text: string; included: string[]; omittedCount: number } {
  // Pins and stale flags are ignored, since they differ between machines.
  const entries = catalog
    .notes([{ project, subagent: null }])
    .filter(isForTeam)
    .map((note) => ({ ...note, body: redact(note.body).trim(), pinned: false, stale: null }))
    .filter(({ body }) => body)
    .sort(
      (a, b) =>
        ORDER.indexOf(rankOf(a).section) - ORDER.indexOf(rankOf(b).section) ||
        compare(b.saidAt, a.saidAt) ||
        compare(a.body, b.body),
    );
  const fill = (mostOmitted: number): { page: ContextText; included: string[] } => {
    const page = new ContextText(room, mostOmitted);
    const fitting = entries.filter((note) => page.add(SECTIONS[rankOf(note).section], entryOf(note)));
    return { page, included: fitting.map(({ id }) => id) };
  };
  const complete = fill(0);
  const { page, included } = complete.included.length === entries.length ? complete : fill(entries.length);
  const omittedCount = entries.length - included.length;
  return { text: page.finish(omittedCount), included, omittedCount };
}
