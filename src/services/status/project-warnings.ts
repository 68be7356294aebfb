import type { Project } from '../../projects/directory.js';
import { type ProjectSources, projectsInUse } from '../../projects/lookup.js';
import type { Projects } from '../../projects/projects.js';
import { type Relative, relativesAmong } from '../../projects/relatives.js';
import { sessionsFingerprint } from '../../storage/sessions/listing.js';
import { projectHasSessions } from '../../storage/sessions/projects.js';
import { groupBy } from '../../util/collections.js';
import { FolderCheck, sameItems } from '../../util/folder-check.js';

function describe(target: string, relatives: Relative[]): string {
  const ids = relatives.map(({ id }) => id);
  const only = relatives.length === 1 ? relatives[0] : undefined;
  const subject = only
    ? `Project ${only.id} may belong to ${target}: ${only.reason}`
    : `${relatives.length} projects may belong to ${target}, as "dreamd projects" shows`;
  return `${subject}. If so: dreamd projects merge ${ids.join(' ')} ${target}. If not: dreamd projects keep ${only?.id ?? '<project>'}`;
}

/** Warns of projects that may be one and the same. It looks again only when a project, or the list of them, has changed. */
export class ProjectWarnings {
  private readonly folderCheck = new FolderCheck<string[]>();
  private inUse: { inputs: unknown[]; ids: string[] } | undefined;

  constructor(private readonly sources: ProjectSources & { projects: Projects }) {}

  all(): string[] {
    const { projects } = this.sources;
    // A project's record is replaced when it changes.
    const records = projects.all();
    const ids = this.idsInUse(records);
    const movedTo = projects.moved.oldPaths().map((path) => projects.moved.follow(path));
    return this.folderCheck.run(ids.length, [...ids, ...records, ...movedTo], () =>
      [...groupBy(relativesAmong(projects, ids), ({ of }) => of)].map(([target, group]) => describe(target, group)),
    );
  }

  private idsInUse(records: Project[]): string[] {
    const { db, catalog } = this.sources;
    const inputs = [
      sessionsFingerprint(db),
      ...records,
      ...catalog.scopeContents().map(({ isEmpty }) => isEmpty),
      // Sync moves a project's sessions some time after its record says where to.
      ...records.filter(({ movedTo }) => movedTo).map(({ id }) => projectHasSessions(db, id)),
    ];
    if (!this.inUse || !sameItems(this.inUse.inputs, inputs))
      this.inUse = { inputs, ids: [...projectsInUse(this.sources).keys()] };
    return this.inUse.ids;
  }
}
