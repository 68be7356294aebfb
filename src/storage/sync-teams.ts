import type { Database } from './database.js';

// The table sync_teams: where each project's shared notes go.

export interface Team {
  project: string;
  remote: string;
  branch: string;
}

export const listTeams = (db: Database): Team[] => db.all('SELECT * FROM sync_teams ORDER BY project');

export const hasTeam = (db: Database, project: string): boolean =>
  db.value('SELECT 1 FROM sync_teams WHERE project = ?', project) !== undefined;

/** An existing row is updated in place, since replacing it would delete the project's rows in sync_seen. */
export const saveTeam = (db: Database, { project, remote, branch }: Team): void =>
  void db.run(
    `INSERT INTO sync_teams VALUES (:project, :remote, :branch)
     ON CONFLICT (project) DO UPDATE SET remote = :remote, branch = :branch`,
    { project, remote, branch },
  );

export const deleteTeam = (db: Database, project: string): void =>
  void db.run('DELETE FROM sync_teams WHERE project = ?', project);
