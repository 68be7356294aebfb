import type { Database } from '../storage/database.js';
import { deleteTeam, listTeams, saveTeam } from '../storage/sync-teams.js';
import { DreamdError } from '../util/errors.js';
import type { Address } from './branch.js';

export const TEAM_BRANCH = 'dreamd-team';

/** Sets a project's team remote, or with null removes it. The notes stay as they are. */
export function setTeam(db: Database, project: string, address: Address | null): void {
  const owner = listTeams(db).find(({ remote, branch }) => remote === address?.remote && branch === address.branch);
  if (owner?.project === project) return;
  if (owner) {
    throw new DreamdError(
      'conflict',
      `That branch already carries the notes of project ${owner.project}.`,
      'Give each project a branch of its own.',
    );
  }
  // A new address keeps the record of what was sent, so that a note which is unshared later is still withdrawn.
  if (address) saveTeam(db, { project, ...address });
  else deleteTeam(db, project);
}
