import type { Database } from '../storage/database.js';
import { DreamdError } from '../util/errors.js';
import type { Address } from './branch.js';

export const TEAM_BRANCH = 'dreamd-team';

export interface Team extends Address {
  project: string;
}

export const listTeams = (db: Database): Team[] => db.all('SELECT * FROM sync_teams ORDER BY project');

/** Sets a project's team remote, or with null removes it. The notes stay as they are. */
export function setTeam(db: Database, project: string, address: Address | null): void {
  const user = listTeams(db).find(({ remote, branch }) => remote === address?.remote && branch === address.branch);
  if (user?.project === project) return;
  if (user) {
    throw new DreamdError(
      'conflict',
      `That branch already carries the notes of project ${user.project}.`,
      'Give each project a branch of its own.',
    );
  }
  // What was seen still holds at a new address, so that a note which is unshared later is still withdrawn.
  if (address)
    db.run(
      `INSERT INTO sync_teams VALUES (:project, :remote, :branch)
       ON CONFLICT (project) DO UPDATE SET remote = :remote, branch = :branch`,
      { project, ...address },
    );
  else db.run('DELETE FROM sync_teams WHERE project = ?', project);
}

/** The version of a file on a team's branch that this machine has dealt with. */
export interface Seen {
  name: string;
  /** It is this person's note. */
  own: 0 | 1;
  /** Null once it is withdrawn. */
  hash: string | null;
  at: string;
}

export const seenIn = (db: Database, project: string): Map<string, Seen> =>
  new Map(
    db.all<Seen>('SELECT name, own, hash, at FROM sync_seen WHERE project = ?', project).map((row) => [row.name, row]),
  );

export function saveSeen(db: Database, project: string, rows: Seen[]): void {
  // The team may have been removed while its sync ran.
  if (!db.value('SELECT 1 FROM sync_teams WHERE project = ?', project)) return;
  for (const row of rows)
    db.run('INSERT OR REPLACE INTO sync_seen VALUES (:project, :name, :own, :hash, :at)', { project, ...row });
}
