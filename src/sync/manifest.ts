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
import { hasConflictMarkers, skippedWarning, syncedPlace, whyUnreadable } from './remote-files.js';
import type { SyncRun } from './sync-run.js';
import { childOf, fingerprintIn, fingerprintOf, isGeneratedId, type Replica, type Version } from './versions.js';

/** The file on the personal branch that lists each file's version, the deletions, and which project ids are aliases. */
export const MANIFEST_PATH = 'dreamd.json';
const FORMAT = 1;

const projectFacts = z.object({ remote: z.string().nullable(), movedTo: z.string().optional() });
export type ProjectFacts = z.infer<typeof projectFacts>;

const versionEntry = z.object({
  path: z.string().nullable(),
  history: z.array(z.string().regex(/^[0-9a-f]{18}$/)).min(1),
  absorbed: z.literal(true).optional(),
});
const manifestFile = z.object({
  format: z.literal(FORMAT),
  projects: z.array(z.tuple([z.string(), projectFacts])),
  items: z.array(z.tuple([z.string(), versionEntry])),
});

export interface PersonalBranch {
  /** As it was fetched. */
  manifestText: string | undefined;
  projects: Map<string, ProjectFacts>;
  /** By key. */
  replicas: Map<string, Replica>;
}

/** One line for each entry, which keeps git's diffs small. */
export function renderManifest(projects: Map<string, ProjectFacts>, versions: Map<string, Version>): string {
  const lines = (entries: [string, unknown][]): string =>
    entries
      .sort(([a], [b]) => compare(a, b))
      .map((entry) => `\n${JSON.stringify(entry)}`)
      .join(',');
  const withoutContent = [...versions].map(([key, { path, history, absorbed }]): [string, Version] => [
    key,
    { path, history, absorbed },
  ]);
  return `{"format":${FORMAT},"projects":[${lines([...projects])}\n],"items":[${lines(withoutContent)}\n]}\n`;
}

function parseManifest(run: SyncRun, text: string | undefined): Omit<z.infer<typeof manifestFile>, 'format'> {
  if (text === undefined) return { projects: [], items: [] };
  if (Number(/"format": ?(\d+)/.exec(text.slice(0, 100))?.[1]) > FORMAT)
    throw new DreamdError('sync_failed', 'The remote was written by a newer dreamd.', 'Upgrade dreamd here.');
  try {
    return manifestFile.parse(JSON.parse(plainLines(text)));
  } catch {
    run.warn(`${MANIFEST_PATH} on the remote was damaged, and is written anew.`);
    return { projects: [], items: [] };
  }
}

/** Throws `BrokenFile` unless the content is a valid note, page or tombstone. */
export function checkContent(path: string, place: Place, content: string, now: string): void {
  if (place.kind === 'note') parseNote(content, { id: place.name, path, ...scopeOf(place), revision: 0 }, now);
  else if (place.kind === 'page') parsePage(content, path, place);
  else if (!(content.match(/\S+/g) ?? []).every((word) => /^[0-9a-f]{12}$/.test(word) || readTime(word)))
    throw new BrokenFile('is not a tombstone');
}

/** Gives a file on the branch its version, from its entry in the manifest. */
function replicaOf(listed: Version | undefined, path: string, content: string): Replica {
  const fingerprint = fingerprintOf(path, content);
  if (listed && fingerprintIn(listed.history[0]) === fingerprint) return { ...listed, path, content };
  // An old version of a deleted file does not undo the deletion.
  if (listed?.path === null && listed.history.some((id) => fingerprintIn(id) === fingerprint))
    return { ...listed, content: null };
  // Someone has written or edited it with git.
  if (hasConflictMarkers(content)) throw new BrokenFile('holds conflict markers');
  return childOf(listed ? [listed] : [], path, content);
}

/** Warns of a file that is skipped, unless it lies outside dreamd's folders. */
function shouldRead(run: SyncRun, entry: TreeEntry): boolean {
  if (entry.path === MANIFEST_PATH) return entry.isFile;
  if (!/^(?:user|projects)(?:\/|$)/.test(entry.path) || placeOf(entry.path)?.kind === 'index') return false;
  const problem = whyUnreadable(entry) ?? (syncedPlace(entry.path) ? undefined : 'is no path of a note or a page');
  if (problem) run.warn(skippedWarning(entry.path, problem));
  return !problem;
}

/** Only the manifest can say that a file was deleted. One that is just missing from the branch is pushed again. */
export async function readPersonalBranch(run: SyncRun, entries: TreeEntry[]): Promise<PersonalBranch> {
  const files = await run.branch.read(entries.filter((entry) => shouldRead(run, entry)));
  const manifestText = files.get(MANIFEST_PATH);
  const manifest = parseManifest(run, manifestText);
  const listed = new Map(manifest.items);
  const replicas = new Map<string, Replica>();

  /** If two files have the same generated id, one is tracked by the id and the other by its path. */
  function keyOf(path: string, { kind, name }: Place): string {
    const hasId = kind === 'note' && isGeneratedId(name) && listed.get(path)?.path !== path;
    const pathOfId = replicas.get(name)?.path ?? listed.get(name)?.path ?? path;
    return hasId && (pathOfId === path || !files.has(pathOfId)) ? name : path;
  }

  for (const [key, version] of listed) {
    const isDeletion = version.path === null;
    if (isDeletion && (isGeneratedId(key) || syncedPlace(key))) replicas.set(key, { ...version, content: null });
  }
  for (const [path, content] of files) {
    await run.yieldIfDue();
    const place = placeOf(path);
    if (!place) continue;
    const key = keyOf(path, place);
    try {
      replicas.set(key, replicaOf(listed.get(key), path, content));
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      run.warn(skippedWarning(path, error.message));
    }
  }
  return { manifestText, projects: new Map(manifest.projects), replicas };
}
