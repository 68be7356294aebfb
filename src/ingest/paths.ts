import { readdirSync } from 'node:fs';
import nativePath, { basename, dirname, join, type PlatformPath } from 'node:path';
import { readText } from '../util/files.js';
import type { SessionFacts } from './formats/format.js';

export const slugOf = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '-');

/** The root folder with which a slug begins, and the rest of it. On Windows, `C--work` and `c-work` are both `C:\work`. */
export function rootOfSlug(slug: string, { sep }: PlatformPath = nativePath): [root: string, rest: string] {
  const opening = sep === '\\' ? /^[A-Za-z]-?(?=-)/.exec(slug)?.[0] : undefined;
  return opening ? [`${opening.charAt(0).toUpperCase()}:\\`, slug.slice(opening.length)] : [sep, slug];
}

/** Claude Code and Cursor name a folder after the project's path, with dashes for all punctuation. This finds the path again. */
export const folderOfSlug = (slug: string): string | undefined => folderUnder(...rootOfSlug(slug));

function folderUnder(parent: string, slug: string): string | undefined {
  const rest = slug.replace(/^-/, '');
  if (rest === '') return parent;
  try {
    for (const entry of readdirSync(parent, { withFileTypes: true })) {
      const name = slugOf(entry.name);
      const fits = !entry.isFile() && (rest === name || rest.startsWith(`${name}-`));
      const found = fits && folderUnder(join(parent, entry.name), rest.slice(name.length));
      if (found) return found;
    }
  } catch {
    // A folder that cannot be listed is not the one.
  }
  return undefined;
}

/** What a transcript's path says about its session, for formats whose content does not. */
export function factsFromPath(path: string): SessionFacts {
  const slashed = path.replaceAll('\\', '/');
  const cursor = /\/projects\/([^/]+)\/agent-transcripts\/(.+)\.jsonl$/.exec(slashed);
  if (cursor) {
    const [, slug = '', rest = ''] = cursor;
    return {
      session: basename(rest),
      defaultCwd: folderOfSlug(slug) ?? `/${slug}`,
      hasNoPerson: rest.includes('subagents/'),
    };
  }
  const geminiFolder = /^(.*)\/chats\//.exec(slashed)?.[1];
  if (geminiFolder) {
    const cwd = readText(join(geminiFolder, '.project_root'))?.trim();
    return cwd ? { cwd } : {};
  }
  return basename(path).startsWith('.aider') ? { cwd: dirname(path) } : {};
}
