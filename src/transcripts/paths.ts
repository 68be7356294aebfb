import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readText } from '../base/files.js';
import type { SessionFacts } from './formats/format.js';

const slugOf = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '-');

/** Claude Code and Cursor name a folder after the project's path, with dashes for all punctuation. This finds the path again. */
export function folderOfSlug(slug: string, parent = '/'): string | undefined {
  const rest = slug.replace(/^-/, '');
  if (rest === '') return parent;
  try {
    for (const entry of readdirSync(parent, { withFileTypes: true })) {
      const name = slugOf(entry.name);
      const fits = !entry.isFile() && (rest === name || rest.startsWith(`${name}-`));
      const found = fits && folderOfSlug(rest.slice(name.length), join(parent, entry.name));
      if (found) return found;
    }
  } catch {
    // A folder that cannot be listed is not the one.
  }
  return undefined;
}

/** What a transcript's place says about it, for formats whose content does not. */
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
  const gemini = /^(.*)\/chats\//.exec(slashed)?.[1];
  const cwd = gemini
    ? readText(join(gemini, '.project_root'))?.trim()
    : basename(path).startsWith('.aider') && dirname(path);
  return cwd ? { cwd } : {};
}
