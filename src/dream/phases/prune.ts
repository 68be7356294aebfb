import { posix } from 'node:path';
import { hasExpired, isProtected, type Note } from '../../notes/note.js';
import { linksIn, relativeLink } from '../../notes/page.js';
import { type Counts, covers } from '../records.js';
import { pruneSeeAlso } from '../wiki.js';
import type { Workspace } from '../workspace.js';

const MAX_SUCCESSOR_HOPS = 100;

/** Points links to removed notes at their successors. Other broken links stay, since "[[bin]]" may not be a link. */
function linkRepairer(work: Workspace): (text: string, path: string) => string {
  const successors = new Map(work.draft.edits().map((edit) => [edit.memory, edit.successor]));
  const notes = new Map(work.allNotes().map((note) => [note.id, note]));
  const successorOf = (path: string): Note | undefined => {
    let id = successors.get(posix.basename(path, '.md'));
    for (let hops = 0; id && !notes.has(id) && hops < MAX_SUCCESSOR_HOPS; hops++) id = successors.get(id);
    return path.includes('/notes/') ? notes.get(id ?? '') : undefined;
  };
  // A file that is broken, and so not in the snapshot, is still there to link to.
  const exists = (path: string): boolean =>
    work.draft.content(path) !== null || (!work.store.catalog.files.has(path) && work.store.read(path) !== null);
  return (text, path) =>
    linksIn(text, path).reduce((result, link) => {
      if (link.targets.some(exists)) return result;
      const successor = link.targets.map(successorOf).find(Boolean);
      if (!successor) return result;
      return result.replace(link.text, () => `[${link.label}](${relativeLink(path, successor.path)})`);
    }, text);
}

async function repairLinks(work: Workspace): Promise<number> {
  const { draft } = work;
  const repair = linkRepairer(work);
  let repaired = 0;
  for (const note of work.notes()) {
    await work.pace();
    const body = repair(note.body, note.path);
    if (body === note.body) continue;
    draft.put({ ...note, body });
    repaired++;
  }
  for (const { path } of work.pages.filter((page) => page.handWritten && covers(work.dream, page))) {
    const content = draft.content(path) ?? '';
    const newContent = repair(content, path);
    if (newContent === content) continue;
    draft.write(path, newContent, path);
    repaired++;
  }
  return repaired;
}

/**
 * Phase 4. Removes expired notes and repairs links. A note that could not be confirmed is only marked as stale, since
 * what it names may be on another branch.
 */
export async function prune(work: Workspace): Promise<Counts> {
  const counts = { expired: 0, stale: 0, fresh: 0 };
  for (const note of work.notes()) {
    await work.pace();
    const isExpired = hasExpired(note, work.draft.now);
    const stale = isExpired ? 'its date has passed' : (work.unconfirmed.get(note.id) ?? null);
    if (isExpired && !isProtected(note)) {
      work.draft.expire(note, note.id);
      counts.expired++;
    } else if (stale !== note.stale) {
      work.draft.put({ ...note, stale });
      counts[stale ? 'stale' : 'fresh']++;
    }
  }
  pruneSeeAlso(work);
  return { ...counts, linksRepaired: await repairLinks(work) };
}
