import { existsSync } from 'node:fs';
import type { Merged } from '../maintenance/merge-projects.js';
import { mergeInForce } from '../maintenance/project-merges.js';
import type { Catalog } from '../notes/catalog.js';
import type { Project } from '../projects/directory.js';
import { lookUpProject, namedProject, projectsInUse } from '../projects/lookup.js';
import type { Projects } from '../projects/projects.js';
import { relativesAmong } from '../projects/relatives.js';
import type { Database } from '../storage/database.js';
import { groupBy } from '../util/collections.js';
import { conflict, DreamdError } from '../util/errors.js';
import type { ProjectMerger } from './project-merger.js';

export interface ProjectDependencies {
  db: Database;
  catalog: Catalog;
  projects: Projects;
  merger: Pick<ProjectMerger, 'merge' | 'undo'>;
}

export interface ProjectDetails extends Project {
  sessions: number;
  memories: number;
  /** Of the projects that were merged into it, or renamed to it. */
  formerIds: string[];
  mayBelongTo: { project: string; reason: string } | null;
}

export type MovedProject = Merged & { from: string; to: string };

/** Lists projects, and lets a person correct which are one and the same. A name is an id, or the part before its hash. */
export class ProjectService {
  constructor(private readonly deps: ProjectDependencies) {}

  /** The projects that have sessions or notes. */
  list(): ProjectDetails[] {
    const { catalog, projects } = this.deps;
    const sessionCounts = projectsInUse(this.deps);
    const scopes = groupBy(catalog.scopes(), ({ project }) => project);
    const moved = projects.all().filter(({ movedTo }) => movedTo);
    const movedInto = groupBy(moved, ({ id }) => projects.rootOf(id));
    const relatives = new Map(
      relativesAmong(projects, [...sessionCounts.keys()]).map(({ id, of, reason }) => [id, { project: of, reason }]),
    );
    return [...sessionCounts].map(([id, sessions]) => ({
      ...projects.get(id),
      sessions,
      memories: catalog.notes(scopes.get(id) ?? []).length,
      formerIds: movedInto.get(id)?.map((former) => former.id) ?? [],
      mayBelongTo: relatives.get(id) ?? null,
    }));
  }

  /** The project that a name stands for, or without a name the project of a folder. */
  find(name: string | undefined, cwd: string | undefined): { id: string | null; suggestions: string[] } {
    if (name !== undefined) return lookUpProject(this.deps, name);
    return { id: this.deps.projects.find({ cwd }), suggestions: [] };
  }

  async merge(fromName: string, toName: string): Promise<MovedProject> {
    const from = namedProject(this.deps, fromName);
    const to = namedProject(this.deps, toName);
    return { from, to, ...(await this.deps.merger.merge(from, to)) };
  }

  async rename(fromName: string, to: string): Promise<MovedProject> {
    const from = namedProject(this.deps, fromName);
    const taken = lookUpProject(this.deps, to);
    if (taken.isExact) {
      const hint =
        taken.id === from
          ? `To go back to it: dreamd projects undo ${to}`
          : `To join the two: dreamd projects merge ${from} ${to}`;
      throw conflict(`"${to}" is a name of project ${taken.id} already.`, hint);
    }
    return { from, to, ...(await this.deps.merger.merge(from, to)) };
  }

  /** Undoes the merge or rename by which this id became a second name. */
  async undo(formerId: string): Promise<MovedProject> {
    const merge = mergeInForce(this.deps.db, formerId);
    if (!merge)
      throw new DreamdError(
        'not_found',
        `No project "${formerId}" was merged or renamed here.`,
        '"dreamd projects" lists the former ids.',
      );
    return { from: merge.target, to: formerId, ...(await this.deps.merger.undo(merge)) };
  }

  /** Records that a project belongs to no other. Returns its id. */
  keepSeparate(name: string): string {
    const { projects } = this.deps;
    const id = namedProject(this.deps, name);
    projects.save({ ...projects.get(id), standsAlone: true });
    return id;
  }

  /** Records where a folder that old transcripts name is now. */
  mapFolder(from: string, to: string): void {
    if (!existsSync(to))
      throw new DreamdError('not_found', `There is no folder ${to}.`, 'Name the old path first, then the new one.');
    this.deps.projects.moved.add(from, to);
  }
}
