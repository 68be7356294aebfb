import { z } from 'zod';
import { BrokenFile } from '../notes/front-matter.js';
import { type Place, placeOf, scopeOf } from '../notes/layout.js';
import { parseNote } from '../notes/note-file.js';
import { parsePage } from '../notes/page.js';
import { compare } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { plainLines } from '../util/files.js';
import { readTime } from '../util/time.js';
import type { TreeEntry } from './branch.js';
import { flawOf, hasConflictMarkers, skipped, syncedPlace } from './checks.js';
import type { Round } from './exchange.js';
import { type Copy, fingerprintIn, fingerprintOf, type Item, isGeneratedId, successor } from './versions.js';

/** Beside the files on the personal branch: their versions, what was removed, and which projects are one. */
export const LEDGER = 'dreamd.json';
const FORMAT = 1;

const projectFacts = z.object({ remote: z.string().nullable(), movedTo: z.string().optional() });
export type ProjectFacts = z.infer<typeof projectFacts>;

const item = z.object({
  path: z.string().nullable(),
  history: z.array(z.string().regex(/^[0-9a-f]{18}$/)).min(1),
  absorbed: z.literal(true).optional(),
});
const ledgerFile = z.object({
  format: z.literal(FORMAT),
  projects: z.array(z.tuple([z.string(), projectFacts])),
  items: z.array(z.tuple([z.string(), item])),
});

export interface Ledger {
  /** As it stands on the branch. */
  text: string | undefined;
  projects: Map<string, ProjectFacts>;
  items: Map<string, Copy>;
}

/** One line for each entry, so that git stores and shows a change as small as it is. */
export function renderLedger(projects: Map<string, ProjectFacts>, items: Map<string, Item>): string {
  const lines = (entries: [string, unknown][]): string =>
    entries
      .sort(([a], [b]) => compare(a, b))
      .map((entry) => `\n${JSON.stringify(entry)}`)
      .join(',');
  const bare = [...items].map(([key, { path, history, absorbed }]): [string, Item] => [
    key,
    { path, history, absorbed },
  ]);
  return `{"format":${FORMAT},"projects":[${lines([...projects])}\n],"items":[${lines(bare)}\n]}\n`;
}

function parseLedger(round: Round, text: string | undefined): Omit<z.infer<typeof ledgerFile>, 'format'> {
  if (text === undefined) return { projects: [], items: [] };
  if (Number(/"format": ?(\d+)/.exec(text.slice(0, 100))?.[1]) > FORMAT)
    throw new DreamdError('sync_failed', 'The remote was written by a newer dreamd.', 'Upgrade dreamd here.');
  try {
    return ledgerFile.parse(JSON.parse(plainLines(text)));
  } catch {
    round.warn(`${LEDGER} on the remote was damaged, and is written anew.`);
    return { projects: [], items: [] };
  }
}

/** Throws `BrokenFile`. */
export function checkContent(path: string, place: Place, content: string, now: string): void {
  if (place.kind === 'note') parseNote(content, { id: place.name, path, ...scopeOf(place), revision: 0 }, now);
  else if (place.kind === 'page') parsePage(content, path, place);
  else if (!(content.match(/\S+/g) ?? []).every((word) => /^[0-9a-f]{12}$/.test(word) || readTime(word)))
    throw new BrokenFile('is not a tombstone');
}

/** The copy that a file stands for. One that differs from its entry was edited with git, and follows that entry. */
function copyOf(entry: Item | undefined, path: string, content: string): Copy {
  const fingerprint = fingerprintOf(path, content);
  if (entry && fingerprintIn(entry.history[0]) === fingerprint) return { ...entry, path, content };
  if (entry?.path === null && entry.history.some((version) => fingerprintIn(version) === fingerprint))
    return { ...entry, content: null };
  if (hasConflictMarkers(content)) throw new BrokenFile('holds conflict markers');
  return { ...successor(entry ? [entry] : [], path, content), content };
}

/** Only the ledger can say that something was removed. A file that is merely missing is sent again. */
export async function readLedger(round: Round, entries: TreeEntry[]): Promise<Ledger> {
  const readable = entries.filter((entry) => {
    if (entry.path === LEDGER) return entry.isFile;
    if (!/^(?:user|projects)(?:\/|$)/.test(entry.path) || placeOf(entry.path)?.kind === 'index') return false;
    const flaw = flawOf(entry) ?? (syncedPlace(entry.path) ? undefined : 'is no path of a note or a page');
    if (flaw) round.warn(skipped(entry.path, flaw));
    return !flaw;
  });
  const files = await round.branch.read(readable);
  const text = files.get(LEDGER);
  const stored = parseLedger(round, text);
  const listed = new Map(stored.items);

  const items = new Map<string, Copy>();
  for (const [key, entry] of listed)
    if (entry.path === null && (isGeneratedId(key) || syncedPlace(key))) items.set(key, { ...entry, content: null });
  for (const [path, content] of files) {
    await round.pace();
    const place = placeOf(path);
    if (!place) continue;
    const home = items.get(place.name)?.path ?? listed.get(place.name)?.path ?? path;
    const hasId = place.kind === 'note' && isGeneratedId(place.name) && listed.get(path)?.path !== path;
    const key = hasId && (home === path || !files.has(home)) ? place.name : path;
    try {
      items.set(key, copyOf(listed.get(key), path, content));
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      round.warn(skipped(path, error.message));
    }
  }
  return { text, projects: new Map(stored.projects), items };
}
