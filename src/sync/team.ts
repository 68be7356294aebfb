import { isForTeam, type Note } from '../notes/note.js';
import { type Seen, saveSeen, seenIn } from '../storage/sync-seen.js';
import { iso, latest } from '../util/time.js';
import type { TreeEntry, Writes } from './branch.js';
import type { Outgoing } from './fetch-merge-push.js';
import { hasConflictMarkers } from './remote-files.js';
import { holdsSecret, secretWarning } from './secrets.js';
import type { SyncRun } from './sync-run.js';
import {
  hashOf,
  readTeamBranch,
  renderTeamFile,
  type TeamBranch,
  type TeamFile,
  teamNameOf,
  teamPath,
  withdrawalPath,
  wordsOf,
} from './team-files.js';
import { TeamPull } from './team-pull.js';

/** By their names on the branch. A note whose file is broken counts, so that a typo withdraws nothing. */
function ownNotes({ deps, signature }: SyncRun, project: string): Map<string, Note> {
  const notes = [...deps.store.catalog.files.values()].flatMap(({ note }) =>
    note?.project === project && note.author !== 'team' ? note : [],
  );
  return new Map(notes.map((note) => [teamNameOf(note, signature.name), note]));
}

function maySend(run: SyncRun, note: Note): boolean {
  const { body, name, description } = wordsOf(note);
  if ([body, name ?? '', description ?? ''].some(holdsSecret)) run.warn(secretWarning(note.path));
  else if (hasConflictMarkers(body)) run.warn(`memory/${note.path} was not sent: it holds conflict markers.`);
  else return true;
  return false;
}

/** Another of the person's machines withdrew it, and this one has not heard yet that it is no longer shared. */
const wasWithdrawnElsewhere = (note: Note, seen: Seen | undefined, at: string | undefined): boolean =>
  at !== undefined && seen?.hash !== null && (seen?.hash === hashOf(note) || note.updatedAt < at);

/** Whether a note that the person published, and no longer shares, has yet to be marked as withdrawn on the branch. */
function needsWithdrawal(seen: Seen | undefined, file: TeamFile | undefined, withdrawnAt: string | undefined): boolean {
  if (!seen?.own || withdrawnAt !== undefined) return false;
  const wasSharedAgainElsewhere = seen.hash === null && file !== undefined && file.at > seen.at;
  return !wasSharedAgainElsewhere;
}

/** Now, or just after the latest of these times if another machine's clock is ahead. */
function timeAfter(now: number, times: (string | undefined)[]): string {
  const last = latest([iso(0), ...times.map((time) => time ?? '')]);
  return iso(Math.max(now, Date.parse(last) + 1));
}

async function writesForTeam(run: SyncRun, project: string, { files, withdrawn }: TeamBranch): Promise<Outgoing> {
  const { store, clock } = run.deps;
  const own = ownNotes(run, project);
  const seenByName = seenIn(store.db, project);
  const awaitingReview = store.catalog.pendingNotes().filter((note) => note.author === 'team');
  const editedByTeammate = new Set(awaitingReview.map((note) => note.conflictsWith));
  const writes: Writes = new Map();
  const alreadyOnBranch: Seen[] = [];
  const sent: Seen[] = [];
  for (const name of new Set([...own.keys(), ...seenByName.keys()])) {
    await run.yieldIfDue();
    const note = own.get(name);
    const file = files.get(name);
    const seen = seenByName.get(name);
    const withdrawnAt = withdrawn.get(name);
    const at = timeAfter(clock(), [file?.at, withdrawnAt, seen?.at]);
    if (note && isForTeam(note)) {
      const hash = hashOf(note);
      if (file && hashOf(file) === hash) {
        if (seen?.hash !== hash || !seen.own) alreadyOnBranch.push({ name, own: 1, hash, at: file.at });
        continue;
      }
      if (editedByTeammate.has(note.id) || wasWithdrawnElsewhere(note, seen, withdrawnAt)) continue;
      if (!maySend(run, note)) continue;
      const content = renderTeamFile({ ...wordsOf(note), author: run.signature.name, saidAt: note.saidAt, at });
      writes.set(withdrawalPath(name), null);
      writes.set(teamPath(name), content);
      sent.push({ name, own: 1, hash, at });
    } else if (needsWithdrawal(seen, file, withdrawnAt)) {
      writes.set(teamPath(name), null);
      writes.set(withdrawalPath(name), `${at}\n`);
      sent.push({ name, own: 1, hash: null, at });
    }
  }
  // Ownership is stored before the push, so that a note can still be withdrawn if the daemon dies right after it.
  const claimed = sent
    .filter(({ name }) => !seenByName.get(name)?.own)
    .map((row) => ({ ...row, hash: '', at: iso(0) }));
  const save = (rows: Seen[]): void => store.db.transaction(() => saveSeen(store.db, project, rows));
  save([...alreadyOnBranch, ...claimed]);
  return { writes, count: sent.length, onPushed: () => save(sent) };
}

/** Syncs a project's shared notes. Only a note's author pushes changes to it. */
export async function mergeTeam(run: SyncRun, entries: TreeEntry[], project: string): Promise<Outgoing> {
  const branch = await readTeamBranch(run, entries);
  await new TeamPull(run, project, branch, ownNotes(run, project)).pull();
  return writesForTeam(run, project, branch);
}
