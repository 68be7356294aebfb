import { placeOf } from '../notes/layout.js';
import { linksIn } from '../notes/page.js';
import type { TreeEntry, Writes } from './branch.js';
import type { Outgoing } from './fetch-merge-push.js';
import { LocalVersions } from './local-versions.js';
import { MANIFEST_PATH, readPersonalBranch, renderManifest } from './manifest.js';
import type { Sides } from './merge.js';
import { behindLinkWarning, linkAbove } from './obstructions.js';
import { PersonalPull } from './personal-pull.js';
import { mergeProjectIds, moveFromFormerIds } from './project-ids.js';
import { syncedPlace } from './remote-files.js';
import { fileHoldsSecret, holdsSecret, secretWarning } from './secrets.js';
import type { SyncRun } from './sync-run.js';
import { descendsFrom, type Replica, sameContent, sameVersion, withoutLocalKeys } from './versions.js';

/** The warning for a file that may hold something private, and so stays on this machine. */
function privacyWarning(
  { store, local, remote }: Sides,
  key: string,
  path: string,
  content: string,
): string | undefined {
  const { note, page } = local.fileOf(key) ?? {};
  // A link may lead to a folder of other Markdown, which its owner never meant to send.
  const isNewAndHandWritten = !remote.has(key) && (note ?? page)?.handWritten;
  const link = isNewAndHandWritten && linkAbove(store, path);
  if (link) return behindLinkWarning(link);
  const place = placeOf(path);
  if (!place || place.kind === 'tombstone') return undefined;
  return holdsSecret(place.name) || fileHoldsSecret(content, note) ? secretWarning(path) : undefined;
}

const isPageLinkingTo = (paths: Set<string>, key: string, { content }: Replica): boolean =>
  placeOf(key)?.kind === 'page' &&
  linksIn(content ?? '', key).some(({ targets }) => targets.some((target) => paths.has(target)));

/** Our versions that are ahead of the remote's and may be sent, by key. */
async function replicasToPush(run: SyncRun, sides: Sides): Promise<Map<string, Replica>> {
  const ahead = new Map<string, Replica>();
  const privatePaths = new Set<string>();
  for (const key of sides.local.keys()) {
    await run.yieldIfDue();
    const ours = sides.local.get(key);
    const theirs = sides.remote.get(key);
    if (!ours || sameVersion(ours, theirs) || (theirs && !descendsFrom(ours, theirs))) continue;
    const { path, content } = ours;
    if (path !== null && content !== null) {
      if (!syncedPlace(path)) {
        run.warn(`memory/${path} was not sent: its path would not be safe on another machine. Rename it.`);
        continue;
      }
      const warning = privacyWarning(sides, key, path, content);
      if (warning) {
        run.warn(warning);
        privatePaths.add(path);
        continue;
      }
    }
    ahead.set(key, ours);
  }
  if (privatePaths.size === 0) return ahead;
  // A page repeats the start of each note that it links to, and a secret that is cut short would not be recognised.
  return new Map([...ahead].filter(([key, replica]) => !isPageLinkingTo(privatePaths, key, replica)));
}

/** The writes that put our versions in place of the remote's. */
function writesFor(ahead: Map<string, Replica>, remote: Map<string, Replica>): Outgoing {
  const writes: Writes = new Map();
  const files = new Map<string, string>();
  let count = 0;
  for (const [key, ours] of ahead) {
    const theirs = remote.get(key);
    const changesOnlyManifest = theirs ? sameContent(ours, theirs) : ours.path === null;
    if (changesOnlyManifest) continue;
    if (theirs?.path) writes.set(theirs.path, null);
    if (ours.path !== null) files.set(ours.path, withoutLocalKeys(ours.content ?? ''));
    if (placeOf(key)?.kind !== 'tombstone') count++;
  }
  // After all the deletions, since one file may take the former path of another.
  for (const [path, content] of files) writes.set(path, content);
  return { writes, count };
}

/** Syncs notes, pages and tombstones between one person's machines. */
export async function mergePersonal(run: SyncRun, entries: TreeEntry[]): Promise<Outgoing> {
  const { store } = run.deps;
  const branch = await readPersonalBranch(run, entries);
  const sides = { store, local: new LocalVersions(store), remote: branch.replicas };
  await new PersonalPull(run, sides).pull();
  const projects = mergeProjectIds(run.deps, branch.projects);
  await moveFromFormerIds(run);

  const ahead = await replicasToPush(run, sides);
  store.db.transaction(() => sides.local.save());
  const outgoing = writesFor(ahead, branch.replicas);
  const manifestText = renderManifest(projects, new Map([...branch.replicas, ...ahead]));
  if (manifestText !== branch.manifestText) outgoing.writes.set(MANIFEST_PATH, manifestText);
  return outgoing;
}
