import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { plainLines, readText, writeAtomically } from '../util/files.js';
import { isWithin } from '../util/paths.js';

const FILE = 'moved-folders.json';

/** A transcript from Windows may be read anywhere. */
const withSlashes = (path: string): string =>
  /^[a-z]:|^\\\\/i.test(path) ? path.replaceAll('\\', '/').replace(/^[a-z]:/, (drive) => drive.toUpperCase()) : path;

const trimmed = (path: string): string => withSlashes(path).replace(/(?<=.)\/+$/, '');

/** Where folders are now that old transcripts name by a path which no longer exists. */
export class MovedFolders {
  private readonly path: string;
  private moves = new Map<string, string>();
  readonly warnings: string[] = [];
  onAdd: (from: string, to: string) => void = () => undefined;

  constructor(root: string) {
    this.path = join(root, FILE);
    try {
      const stored = z.record(z.string(), z.string()).parse(JSON.parse(plainLines(readText(this.path) ?? '{}')));
      this.moves = new Map(Object.entries(stored));
    } catch {
      this.warnings.push(`memory/${FILE} is broken and was ignored. Mend or delete it.`);
    }
  }

  /** In memory only. */
  set(from: string, to: string): void {
    this.moves.set(trimmed(from), trimmed(to));
  }

  add(from: string, to: string): void {
    this.set(from, to);
    this.onAdd(from, to);
    writeAtomically(this.path, `${JSON.stringify(Object.fromEntries(this.moves), null, 2)}\n`);
  }

  /** The longest old path that fits decides. A folder that exists is where it is. */
  follow(folder: string): string {
    const path = withSlashes(folder);
    const [move] = [...this.moves].filter(([from]) => isWithin(from, path)).sort(([a], [b]) => b.length - a.length);
    return move && !existsSync(folder) ? join(move[1], path.slice(move[0].length)) : folder;
  }

  /** The paths by which old transcripts may know a folder. */
  formerPathsOf(folder: string): string[] {
    return [...this.moves].flatMap(([from, to]) => (isWithin(to, folder) ? from + folder.slice(to.length) : []));
  }

  oldPaths(): string[] {
    return [...this.moves.keys()];
  }
}
