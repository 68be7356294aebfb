import { isForTeam, type Note } from '../notes/note.js';
import { type Seen, saveSeen, seenIn } from '../storage/sync-seen.js';
import { iso, latest } from '../util/time.js';
import type { TreeEntry, Writes } from './branch.js';
import { hasConflictMarkers, heldBack, holdsSecret } from './checks.js';
import type { Outgoing, Round } from './exchange.js';
import {
  hashOf,
  readTeamBranch,
  renderTeamFile,
  type TeamBranch,
  teamNameOf,
  teamPath,
  withdrawalPath,
  wordsOf,
} from './team-files.js';
import { TeamIncoming } from './team-incoming.js';

/** By their names on the branch. A note whose file is broken counts, so that a typo withdraws nothing. */
function ownNotes({ parts, signature }: Round, project: string): Map<string, Note> {
  const notes = [...parts.store.catalog.files.values()].flatMap(({ note }) =>
    note?.project === project && note.author !== 'team' ? note : [],
  );
  return new Map(notes.map((note) => [teamNameOf(note, signature.name), note]));
}

function maySend(round: Round, note: Note): boolean {
  const { body, name, description } = wordsOf(note);
  if ([body, name ?? '', description ?? ''].some(holdsSecret)) round.warn(heldBack(note.path));
  else if (hasConflictMarkers(body)) round.warn(`memory/${note.path} was not sent: it holds conflict markers.`);
  else return true;
  return false;
}

/** Another of the person's machines withdrew it, and this one has not heard yet that it is no longer shared. */
const wasWithdrawnElsewhere = (note: Note, seen: Seen | undefined, at: string | undefined): boolean =>
  at !== undefined && seen?.hash !== null && (seen?.hash === hashOf(note) || note.updatedAt < at);

async function outgoing(round: Round, project: string, { files, withdrawn }: TeamBranch): Promise<Outgoing> {
  const { store, clock } = round.parts;
  const [own, seen] = [ownNotes(round, project), seenIn(store.db, project)];
  const disputed = new Set(store.catalog.pendingNotes().map((note) => note.author === 'team' && note.conflictsWith));
  const writes: Writes = new Map();
  const agreed: Seen[] = [];
  const sent: Seen[] = [];
  for (const name of new Set([...own.keys(), ...seen.keys()])) {
    await round.pace();
    const [note, file, last] = [own.get(name), files.get(name), seen.get(name)];
    // Later than all before it, whatever the clocks say.
    const before = latest([file?.at ?? '', withdrawn.get(name) ?? '', last?.at ?? '', iso(0)]);
    const at = iso(Math.max(clock(), Date.parse(before) + 1));
    if (note && isForTeam(note)) {
      const hash = hashOf(note);
      if (file && hashOf(file) === hash) {
        if (last?.hash !== hash || !last.own) agreed.push({ name, own: 1, hash, at: file.at });
        continue;
      }
      if (disputed.has(note.id) || wasWithdrawnElsewhere(note, last, withdrawn.get(name))) continue;
      if (!maySend(round, note)) continue;
      writes.set(withdrawalPath(name), null);
      writes.set(
        teamPath(name),
        renderTeamFile({ ...wordsOf(note), author: round.signature.name, saidAt: note.saidAt, at }),
      );
      sent.push({ name, own: 1, hash, at });
    } else if (last?.own && (last.hash !== null || !file || file.at <= last.at) && !withdrawn.has(name)) {
      writes.set(teamPath(name), null);
      writes.set(withdrawalPath(name), `${at}\n`);
      sent.push({ name, own: 1, hash: null, at });
    }
  }
  // Ownership is stored before the push, so that a note is still withdrawn if the daemon dies right after it.
  const claimed = sent.filter(({ name }) => !seen.get(name)?.own).map((row) => ({ ...row, hash: '', at: iso(0) }));
  const save = (rows: Seen[]): void => store.db.transaction(() => saveSeen(store.db, project, rows));
  save([...agreed, ...claimed]);
  return { writes, count: sent.length, onPushed: () => save(sent) };
}

/** Carries a project's shared notes. Each is its author's: only their edits go out. */
export async function mergeTeam(round: Round, entries: TreeEntry[], project: string): Promise<Outgoing> {
  const branch = await readTeamBranch(round, entries);
  await new TeamIncoming(round, project, branch, ownNotes(round, project)).run();
  return outgoing(round, project, branch);
}
