import { isAbsolute } from 'node:path';
import picomatch from 'picomatch';
import type { Note } from '../notes/note.js';
import { oneLine } from '../text/strings.js';
import { memoize } from '../util/collections.js';
import { isRule } from './ranking.js';

/** What one tool call of an agent did. */
export interface Step {
  /** The files that it read or edited, with forward slashes. Those inside the checkout are relative to it. */
  paths: string[];
  /** The words of each simple command that it ran. */
  commands: string[][];
  /** What it printed, if it failed or may have. */
  failure: string | undefined;
  /** It is known to have failed, or printed what reads as an error or a warning. */
  wentWrong: boolean;
}

/**
 * Whether a note is left out of the opening context, to come with its file or its error. A rule never is. Nor is a note
 * that names only commands, since what a tool's hook says arrives after the command has run.
 */
export const waitsForTrigger = (note: Note): boolean => Boolean(note.errors || note.paths) && !isRule(note);

export const hasTrigger = ({ paths, commands, errors }: Note): boolean => Boolean(paths || commands || errors);

/** A glob with no slash is a file's name in any folder, and a folder stands for all that is in it. */
function pathTest(written: string): (path: string) => boolean {
  const glob = written.replace(/^\.\//, '').replace(/\/$/, '');
  const anchored = glob.includes('/') || written !== glob ? glob : `**/${glob}`;
  try {
    const matches = picomatch([anchored, `${anchored}/**`], { dot: true, noextglob: true, nonegate: true });
    return (path) => isAbsolute(path) === isAbsolute(glob) && matches(path);
  } catch {
    // A note is a file that anyone may edit, and one bad glob must not silence the others.
    return () => false;
  }
}

const comparable = (text: string): string => oneLine(text).toLowerCase();

const testsOf = memoize(({ paths = [], commands = [], errors = [] }: Note) => ({
  paths: paths.map(pathTest),
  commands: commands.map((command) => oneLine(command).split(' ')),
  errors: errors.map(comparable).filter(Boolean),
}));

/**
 * An agent's lesson tells of a time when its command went wrong, and is noise after a run that went well. One that names
 * its error waits for that.
 */
const commandSuffices = ({ author, errors }: Note, { wentWrong }: Step): boolean =>
  author !== 'agent' || (wentWrong && errors === undefined);

/** The notes whose trigger a step meets: first by its error, then by its command, then by its file. */
export function triggeredBy(step: Step, candidates: Note[]): Note[] {
  const failure = comparable(step.failure ?? '');
  const wasRun = (opening: string[]): boolean =>
    step.commands.some((words) => opening.every((word, at) => words[at] === word));
  return [
    ...new Set([
      ...candidates.filter((note) => testsOf(note).errors.some((error) => failure.includes(error))),
      ...candidates.filter((note) => commandSuffices(note, step) && testsOf(note).commands.some(wasRun)),
      ...candidates.filter((note) => testsOf(note).paths.some((matches) => step.paths.some(matches))),
    ]),
  ];
}
