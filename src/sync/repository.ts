import { userInfo } from 'node:os';
import { makeFolder } from '../util/files.js';
import type { Signature } from './branch.js';
import { GitError, type GitOptions, runGit } from './git.js';

async function configured(git: GitOptions, key: string): Promise<string> {
  try {
    return (await runGit(git, ['config', '--get', key])).toString().trim();
  } catch (error) {
    if (error instanceof GitError) return '';
    throw error;
  }
}

/** Makes an empty bare repository, and finds out whom to sign as. */
export async function prepareRepository(git: GitOptions, author: string | null, at: number): Promise<Signature> {
  makeFolder(git.folder);
  await runGit(git, ['init', '--quiet', '--bare', '--template=']);
  const name = author ?? ((await configured(git, 'user.name')) || git.env.USER || userInfo().username);
  return { name, email: (await configured(git, 'user.email')) || 'dreamd@localhost', at };
}
