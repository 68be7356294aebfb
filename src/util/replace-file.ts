import { chmodSync, lstatSync, readlinkSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stage } from './files.js';

/** The file that a path leads to, even through a link to one that is not there yet. */
function targetOf(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

/** Rewrites a person's own file in one step. A link stays a link, and the file keeps its mode. */
export function replaceFile(path: string, content: string, newMode = 0o600): void {
  const target = targetOf(path);
  const mode = statSync(target, { throwIfNoEntry: false })?.mode ?? newMode;
  const temp = stage(target, content, true);
  try {
    chmodSync(temp, mode & 0o7777);
    renameSync(temp, target);
  } finally {
    rmSync(temp, { force: true });
  }
}
