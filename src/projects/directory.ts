import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { z } from 'zod';
import { scopeFolder } from '../notes/layout.js';
import { percentDecode } from '../text/strings.js';
import { unique } from '../util/collections.js';
import { plainLines, readText } from '../util/files.js';
import { digest } from '../util/ids.js';
import { isSamePath, isWithin } from '../util/paths.js';
import { type Location, locate, normalizeRemote } from './git.js';
import { MovedFolders } from './moved-folders.js';

export const projectFile = z.object({
  remote: z.string().nullable(),
  folders: z.array(z.string()),
  /** Set on an id that is now a second name of another project: by sync, a merge or a rename. */
  movedTo: z.string().optional(),
  /** Old transcripts, and clones that nobody has updated, still name these. */
  formerRemotes: z.array(z.string()).optional(),
  /** Of its repositories or folders on this machine. See `Location`. */
  fingerprints: z.array(z.string()).optional(),
  isRepository: z.boolean().optional(),
  /** The person has said that it belongs to no other project. */
  standsAlone: z.boolean().optional(),
});

export interface Project extends z.infer<typeof projectFile> {
  id: string;
}

export interface ProjectHint {
  project?: string | undefined;
  cwd?: string | undefined;
  /** The remote that a transcript names, for a folder that is not a repository on this machine. */
  remote?: string | undefined;
}

function idFor({ root, remotes }: Location): string {
  const source = remotes[0] ?? root;
  const words = posix
    .basename(source.replaceAll('\\', '/'))
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ['project'];
  return `${[...words.join('-')].slice(0, 40).join('')}-${digest(source, 10)}`;
}

/** A file system that keeps no time of birth may give a new fingerprint at every change. */
const MAX_FINGERPRINTS = 20;

/** The project, once it has been seen at this location. */
export function withPlace(project: Project, { root, checkout, remotes, fingerprint, isRepository }: Location): Project {
  const known = [project.remote, ...(project.formerRemotes ?? [])].flatMap((remote) => remote ?? []);
  const hasNewRemote = remotes.length > 0 && !known.some((remote) => remotes.includes(remote));
  const fingerprints = unique([...(project.fingerprints ?? []), ...(fingerprint ? [fingerprint] : [])]);
  return {
    ...project,
    ...(hasNewRemote && { remote: remotes[0], formerRemotes: known.length > 0 ? known : undefined }),
    folders: unique([...project.folders, root, checkout]),
    fingerprints: fingerprints.length > 0 ? fingerprints.slice(-MAX_FINGERPRINTS) : undefined,
    isRepository: project.isRepository || isRepository || undefined,
  };
}

/** Which remote and folders make up each project. It lives in memory/, so that a copy of that folder knows too. */
export class ProjectDirectory {
  protected readonly known = new Map<string, Project>();
  readonly moved: MovedFolders;
  readonly warnings: string[];

  constructor(
    protected readonly root: string,
    /** Called when a read finds a known project at a new place, or with a new remote. */
    private readonly onNewPlace: (id: string, location: Location) => void,
  ) {
    this.moved = new MovedFolders(root);
    this.warnings = [...this.moved.warnings];
    const folder = join(root, 'projects');
    for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
      const content = readText(join(folder, name, 'project.json'));
      if (content === null) continue;
      try {
        const id = percentDecode(name);
        this.known.set(id, { id, ...projectFile.parse(JSON.parse(plainLines(content))) });
      } catch {
        this.warnings.push(`memory/projects/${name}/project.json is broken and was ignored. Mend or delete it.`);
      }
    }
  }

  get(id: string): Project {
    return this.known.get(id) ?? { id, remote: null, folders: [] };
  }

  all(): Project[] {
    return [...this.known.values()];
  }

  /** The id that a project goes by now. */
  rootOf(id: string): string {
    const seen = new Set<string>();
    let root = id;
    for (; !seen.has(root); root = this.get(root).movedTo ?? root) seen.add(root);
    return root;
  }

  /** The known folder with this SHA-256. Failing that, a stand-in, so that the session still has a project of its own. */
  folderWithHash(hash: string, guess: string | undefined): string {
    const present = [guess ?? [], ...this.all().map((project) => project.folders)].flat();
    const folders = [
      ...present,
      ...present.flatMap((folder) => this.moved.formerPathsOf(folder)),
      ...this.moved.oldPaths(),
    ];
    return folders.find((folder) => digest(folder, 64) === hash) ?? `/${digest(hash, 16)}/unknown`;
  }

  /** For reads: names the project, and records no new one. */
  find(hint: ProjectHint): string | null {
    if (hint.project !== undefined) return this.named(hint.project);
    if (hint.cwd === undefined) return null;
    const { project, location, isKnown } = this.projectAt(hint.cwd, hint.remote);
    // A new remote or a new place is worth recording on a read too: the next clone or rename is found by it.
    if (isKnown && this.hasNewPlace(project, location)) this.onNewPlace(project.id, location);
    return this.rootOf(project.id);
  }

  /** Takes in a project as its file now has it. */
  set(project: Project): void {
    this.known.set(project.id, project);
  }

  protected named(name: string): string {
    // Refuses a name that is too long for a folder.
    scopeFolder({ project: name, subagent: null });
    return this.rootOf(this.withRemote(name)?.id ?? name);
  }

  protected projectAt(cwd: string, remote?: string): { project: Project; location: Location; isKnown: boolean } {
    const location = locate(this.moved.follow(cwd));
    if (remote && location.remotes.length === 0) location.remotes.push(normalizeRemote(remote));
    const known = this.match(location);
    // A submodule that is not known as a project of its own is part of the work on the repository that holds it.
    if (!known && location.superproject) return this.projectAt(location.superproject);
    return { project: known ?? this.get(idFor(location)), location, isKnown: known !== undefined };
  }

  private hasNewPlace({ remote, fingerprints }: Project, { remotes: [first], fingerprint }: Location): boolean {
    return (
      fingerprint !== undefined && (!fingerprints?.includes(fingerprint) || (first !== undefined && first !== remote))
    );
  }

  private withRemote(remote: string | undefined): Project | undefined {
    const all = this.all();
    return (
      all.find((project) => project.remote === remote) ??
      all.find(({ formerRemotes }) => formerRemotes?.includes(remote ?? ''))
    );
  }

  private match({ root, remotes, exists, fingerprint }: Location): Project | undefined {
    const all = this.all();
    // The same folder with another remote is another repository, unless its fingerprint shows otherwise.
    const fits = ({ remote, formerRemotes = [] }: Project): boolean =>
      remote === null || remotes.length === 0 || [remote, ...formerRemotes].some((known) => remotes.includes(known));
    // A repository may be pushed and cloned before dreamd sees its own folder again.
    const hasGainedRemote = ({ remote, folders: [first] }: Project): boolean =>
      remote === null && first !== undefined && remotes.length > 0 && locate(first).remotes[0] === remotes[0];
    // While another clone still has the old remote, this one may have become a project of its own, as from a template.
    const hasMoved = (project: Project): boolean =>
      fingerprint !== undefined &&
      Boolean(project.fingerprints?.includes(fingerprint)) &&
      (fits(project) || !project.folders.some((folder) => locate(folder).remotes[0] === project.remote));
    const isAbove = ({ remote, isRepository, folders }: Project): boolean =>
      (remote !== null || Boolean(isRepository)) && folders.some((folder) => isWithin(folder, root));
    return (
      all.find((project) => project.folders.some((folder) => isSamePath(folder, root)) && fits(project)) ??
      this.withRemote(remotes[0]) ??
      all.find(hasMoved) ??
      all.find(hasGainedRemote) ??
      (exists || remotes.length > 0 ? undefined : all.find(isAbove))
    );
  }
}
