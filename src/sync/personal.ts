import { placeOf } from '../notes/layout.js';
import { linksIn } from '../notes/page.js';
import type { TreeEntry } from './branch.js';
import { behindLink, fileHoldsSecret, heldBack, holdsSecret, linkAbove, syncedPlace } from './checks.js';
import type { Outgoing, Round } from './exchange.js';
import { Incoming } from './incoming.js';
import { LEDGER, readLedger, renderLedger } from './ledger.js';
import { LocalItems } from './local-items.js';
import { agreeOnProjects, gatherMoved } from './projects.js';
import type { Sides } from './resolve.js';
import { type Copy, covers, portable, sameContent, sameVersion } from './versions.js';

/** This machine's copies that are ahead of the remote's, and may leave. */
async function sendable(round: Round, { local, remote }: Sides): Promise<Map<string, Copy>> {
  const ahead = new Map<string, Copy>();
  const held = new Set<string>();
  for (const key of local.keys()) {
    await round.pace();
    const [ours, theirs] = [local.get(key), remote.get(key)];
    if (!ours || sameVersion(ours, theirs) || (theirs && !covers(ours, theirs))) continue;
    const { path, content } = ours;
    if (path !== null && content !== null) {
      const place = syncedPlace(path);
      if (!place) {
        round.warn(`memory/${path} was not sent: its path would not be safe on another machine. Rename it.`);
        continue;
      }
      // A link may lead to a folder of other Markdown, which its owner never meant to send.
      const { note, page } = local.fileOf(key) ?? {};
      const link = !theirs && (note ?? page)?.handWritten && linkAbove(round.parts.store, path);
      if (link) {
        round.warn(behindLink(link));
        held.add(path);
        continue;
      }
      if (place.kind !== 'tombstone' && (holdsSecret(place.name) || fileHoldsSecret(content, note))) {
        round.warn(heldBack(path));
        held.add(path);
        continue;
      }
    }
    ahead.set(key, ours);
  }
  // A page repeats the start of each note, and a secret that is cut short is no longer recognised.
  for (const [key, { content }] of held.size > 0 ? ahead : []) {
    const links = placeOf(key)?.kind === 'page' ? linksIn(content ?? '', key) : [];
    if (links.some(({ targets }) => targets.some((target) => held.has(target)))) ahead.delete(key);
  }
  return ahead;
}

/** Carries notes, pages and tombstones between one person's machines. */
export async function mergePersonal(round: Round, entries: TreeEntry[]): Promise<Outgoing> {
  const { store } = round.parts;
  const ledger = await readLedger(round, entries);
  const sides = { store, local: new LocalItems(store), remote: ledger.items };
  await new Incoming(round, sides).run();
  const projects = agreeOnProjects(round.parts, ledger.projects);
  await gatherMoved(round);

  const ahead = await sendable(round, sides);
  store.db.transaction(() => sides.local.save());
  const removals: [string, null][] = [];
  const files: [string, string][] = [];
  let count = 0;
  for (const [key, ours] of ahead) {
    const theirs = ledger.items.get(key);
    ledger.items.set(key, ours);
    if (theirs ? sameContent(ours, theirs) : ours.path === null) continue;
    if (theirs?.path) removals.push([theirs.path, null]);
    if (ours.path !== null) files.push([ours.path, portable(ours.content ?? '')]);
    if (placeOf(key)?.kind !== 'tombstone') count++;
  }
  const text = renderLedger(projects, ledger.items);
  if (text !== ledger.text) files.push([LEDGER, text]);
  return { writes: new Map<string, string | null>([...removals, ...files]), count };
}
