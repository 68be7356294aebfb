import { z } from 'zod';
import { BrokenFile, readFrontMatter, writeFrontMatter } from '../notes/front-matter.js';
import type { Note } from '../notes/note.js';
import { redact } from '../text/redact.js';
import { byteLength, clip } from '../text/strings.js';
import { digest } from '../util/ids.js';
import { LIMITS } from '../util/limits.js';
import { iso, readTime } from '../util/time.js';
import type { TreeEntry } from './branch.js';
import { hasConflictMarkers, skippedWarning, whyUnreadable } from './remote-files.js';
import type { SyncRun } from './sync-run.js';

/** All that a team gets of a note, besides its author and dates. */
export type Words = Pick<Note, 'body' | 'name' | 'description' | 'type'>;

export interface TeamFile extends Words {
  author: string;
  saidAt: string;
  /** When it was published. It tells a real change from an old file that a rewound branch brought back. */
  at: string;
}

export interface TeamBranch {
  /** By name, without the ending. */
  files: Map<string, TeamFile>;
  /** When each note was withdrawn, by name. A file that is just missing does not count as withdrawn. */
  withdrawn: Map<string, string>;
}

export const teamPath = (name: string): string => `notes/${name}.md`;
export const withdrawalPath = (name: string): string => `withdrawn/${name}`;

const labelOf = (text: string | null | undefined): string | null => clip(text ?? '', 1000) || null;

export const wordsOf = ({ body, name, description, type }: Words): Words => ({
  body,
  name: labelOf(name),
  description: labelOf(description),
  type,
});

export const hashOf = (words: Words): string => digest(JSON.stringify(wordsOf(words)), 16);

/** A note's name on the branch. A hand-made id is hashed, since it may reveal too much or collide with a teammate's. */
export const teamNameOf = ({ id }: Note, author: string): string =>
  /^m[0-9a-f]{12}$/.test(id) ? id : `n${digest(`${author}\n${id}`, 12)}`;

export function renderTeamFile({ author, saidAt, at, ...words }: TeamFile): string {
  const { name, description, type, body } = wordsOf(words);
  const fields = { name: name ?? undefined, description: description ?? undefined, type, author };
  return writeFrontMatter({ ...fields, said: saidAt, published: at }, body);
}

const label = z.union([z.string(), z.number()]).transform(String).optional().catch(undefined);
const time = z.unknown().transform(readTime).optional();
const frontMatter = z.object({
  name: label,
  description: label,
  author: label,
  type: z.enum(['feedback', 'project', 'reference']).catch('project'),
  said: time,
  published: time,
});

/** Any other key is dropped: a teammate cannot pin a note, give it quotes, or mark it as reviewed. */
function parseTeamFile(content: string, now: string): TeamFile {
  if (content.includes('\0')) throw new BrokenFile('is not a text file');
  const file = readFrontMatter(content);
  const { name, description, author, type, said = now, published } = frontMatter.parse(file.fields);
  if (hasConflictMarkers(content)) throw new BrokenFile('holds conflict markers');
  const body = redact(file.body).trim();
  if (!body) throw new BrokenFile('is empty');
  if (byteLength(body) > LIMITS.noteBytes) throw new BrokenFile('is over the limit of 64 KiB for a note');
  return {
    ...wordsOf({ body, type, name: redact(name ?? ''), description: redact(description ?? '') }),
    author: clip(redact(author ?? ''), 100) || 'unknown',
    // A date in the future would outrank all that the person says.
    saidAt: said < now ? said : now,
    at: published ?? iso(0),
  };
}

export async function readTeamBranch(run: SyncRun, entries: TreeEntry[]): Promise<TeamBranch> {
  const nameIn = (path: string): string | undefined =>
    /^(?:notes\/(?=.*\.md$)|withdrawn\/)([\p{L}\p{N}][\p{L}\p{N} _.-]{0,100}?)(?:\.md)?$/u.exec(path)?.[1];
  const readable = entries.filter((entry) => {
    if (!/^(?:notes|withdrawn)(?:\/|$)/.test(entry.path)) return false;
    const problem = whyUnreadable(entry) ?? (nameIn(entry.path) ? undefined : 'is no path of a note');
    if (problem) run.warn(skippedWarning(entry.path, problem));
    return !problem;
  });
  const branch: TeamBranch = { files: new Map(), withdrawn: new Map() };
  const now = iso(run.deps.clock());
  for (const [path, content] of await run.branch.read(readable)) {
    await run.yieldIfDue();
    const name = nameIn(path) ?? '';
    try {
      if (path.startsWith('notes/')) branch.files.set(name, parseTeamFile(content, now));
      else branch.withdrawn.set(name, readTime(content.trim()) ?? now);
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      run.warn(skippedWarning(path, error.message));
    }
  }
  for (const name of branch.files.keys()) branch.withdrawn.delete(name);
  return branch;
}
