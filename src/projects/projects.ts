import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { scopeFolder } from '../notes/layout.js';
import { unique } from '../util/collections.js';
import { ifStorageAllows, writeAtomically } from '../util/files.js';
import { type Project, ProjectDirectory, type ProjectHint, projectFile, withPlace } from './directory.js';
import type { Location } from './git.js';

/** The directory of projects, with what changes it. */
export class Projects extends ProjectDirectory {
  onSave: (project: Project) => void = () => undefined;

  constructor(root: string) {
    super(root, (id, location) => this.addPlace(id, location));
  }

  /** For writes: names the project, and records it if it is new. */
  register(hint: ProjectHint): string | null {
    if (hint.project !== undefined) return this.named(hint.project);
    if (hint.cwd === undefined) return null;
    const { project, location } = this.projectAt(hint.cwd, hint.remote);
    this.save(withPlace(project, location));
    if (project.movedTo) this.learn(project.id, null, this.rootOf(project.id));
    return this.rootOf(project.id);
  }

  /** A read has found it there, and must not fail for a full disk. */
  addPlace(id: string, location: Location): void {
    ifStorageAllows(() => this.save(withPlace(this.get(id), location)));
  }

  /** Records what another machine knows of a project: its remote, and the project that it is part of, if any. */
  learn(id: string, remote: string | null, movedTo?: string): void {
    const project = this.get(id);
    if (movedTo !== undefined) {
      const target = this.get(movedTo);
      this.save({ ...target, folders: unique([...target.folders, ...project.folders]) });
    }
    this.save({ ...project, remote: project.remote ?? remote, movedTo });
  }

  save(project: Project): void {
    const textOf = (facts: Project): string => `${JSON.stringify(projectFile.parse(facts), null, 2)}\n`;
    const path = join(this.root, scopeFolder({ project: project.id, subagent: null }), 'project.json');
    const known = this.known.get(project.id);
    if (known && textOf(known) === textOf(project) && existsSync(path)) return;
    writeAtomically(path, textOf(project));
    this.set(project);
    this.onSave(project);
  }
}
