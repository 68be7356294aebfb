import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Env, expandTilde } from '../config/home.js';
import { isModelFolder } from '../ingest/model-folder.js';
import type { ProjectDirectory, ProjectHint } from '../projects/directory.js';
import { resolvesUnder } from './folders.js';

/** Whether the user keeps a project or a folder out of dreamd. */
export type ExclusionTest = (place: ProjectHint) => boolean;

const isFolderName = (name: string): boolean => /^(?:[~/\\]|[A-Za-z]:)/.test(name);

/** `names` is `agents.exclude`. An excluded folder takes in what lies under it, and the other checkouts of its project. */
export function exclusionTest(names: string[], projects: Pick<ProjectDirectory, 'find'>, env: Env): ExclusionTest {
  return ({ project, cwd, remote }) =>
    isModelFolder(cwd) ||
    names.some((name) => {
      const id = projects.find({ project, cwd, remote });
      if (!isFolderName(name)) return id === projects.find({ project: name });
      const folder = resolve(expandTilde(name, env));
      const isCheckout = existsSync(join(folder, '.git'));
      return (cwd !== undefined && resolvesUnder(cwd, folder)) || (isCheckout && id === projects.find({ cwd: folder }));
    });
}
