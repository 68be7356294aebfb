import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DreamdError } from '../base/errors.js';
import { bytesAt, readText } from '../base/files.js';
import { digest } from '../base/ids.js';
import { asObject, asText } from '../base/json.js';
import { iso } from '../base/time.js';
import { BrokenFile, readFrontMatter } from '../memory/front-matter.js';
import { revisionOf } from '../memory/journal.js';
import { notePath } from '../memory/layout.js';
import { cleanBody, isProtected, NOTE_TYPES, type Note, newNote } from '../memory/note.js';
import type { ProjectHint } from '../memory/projects.js';
import { redact } from '../text/redact.js';
import { clip } from '../text/strings.js';
import { folderOfSlug } from '../transcripts/paths.js';
import type { AgentParts } from './events.js';

interface Found {
  /** Tells it from the file's other notes, from one import to the next. */
  key: string;
  body: string;
  fields: Partial<Note>;
  cwd?: string | undefined;
}

const HEAD_BYTES = 256 * 1024;
const INDEX_LINE = /^\s*[-*] \[[^\]]*\]\([^)]+\.md\).*$/gm;

/** Claude Code keeps memory/ beside a project's transcripts, which name the folder exactly. */
function claudeProjectOf(path: string): string | undefined {
  const folder = /^(.*[/\\]projects[/\\][^/\\]+)[/\\]memory[/\\]/.exec(path)?.[1];
  if (!folder || !existsSync(folder)) return undefined;
  for (const name of readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .slice(0, 20)) {
    const cwd = /"cwd": ?("(?:[^"\\]|\\.)+")/.exec(bytesAt(join(folder, name), 0, HEAD_BYTES).toString())?.[1];
    if (cwd) return JSON.parse(cwd);
  }
  return folderOfSlug(basename(folder)) ?? `/${basename(folder)}`;
}

/** A file with no front matter is a list of topics under headings. Links to other files are only its index. */
function sectionsOf(text: string): Found[] {
  const level = (text.match(/^# /gm)?.length ?? 0) > 1 || text.startsWith('# Task Group') ? '#' : '#{1,2}';
  const sections = text.replace(INDEX_LINE, '').split(new RegExp(`^(?=${level} )`, 'm'));
  const seen = new Map<string, number>();
  return sections.flatMap((section) => {
    const heading = /^#+ (.*)/.exec(section)?.[1] ?? '';
    seen.set(heading, (seen.get(heading) ?? 0) + 1);
    const cwd = /\bcwd[=:] ?`?(\/[^\s;,`]+)/.exec(section)?.[1];
    const saysSomething = /[\p{L}\p{N}].*[\p{L}\p{N}]/u.test(section.replace(/^#.*$|^v\d+$/gm, ''));
    return saysSomething ? { key: `${heading}\n${seen.get(heading)}`, body: section, fields: {}, cwd } : [];
  });
}

function notesIn(path: string): Found[] {
  try {
    const { fields, body } = readFrontMatter(readText(path) ?? '');
    const label = (value: unknown): string | null => (asText(value) ? clip(redact(String(value)), 300) : null);
    const [name, description] = [label(fields.name), label(fields.description)];
    if (!name && !description) return sectionsOf(body);
    const type = NOTE_TYPES.find((known) => known === (fields.type ?? asObject(fields.metadata).type));
    return [{ key: '', body: body || (description ?? ''), fields: { name, description, ...(type && { type }) } }];
  } catch (error) {
    if (error instanceof BrokenFile)
      throw new DreamdError('unknown_format', `It ${error.message}.`, 'Mend it, then import it again.');
    throw error;
  }
}

/**
 * Copies one file of Claude Code's or Codex's own memory into notes, and only reads it. A model wrote that text, so
 * the notes are an agent's. Importing again updates them, unless a person has since edited or forgotten one.
 */
export function importMemoryFile(
  { store, projects, intake }: AgentParts,
  path: string,
  given: ProjectHint & { defaultCwd?: string | undefined },
): number {
  const draft = store.draft();
  const saidAt = iso(statSync(path).mtimeMs);
  const isCodex = /[/\\]memories(?:[/\\]|$)/.test(dirname(path));
  const ownCwd = claudeProjectOf(path) ?? (isCodex ? undefined : given.defaultCwd);
  for (const { key, body: text, fields, cwd } of notesIn(path)) {
    const place = given.project || given.cwd ? given : { cwd: isCodex ? cwd : ownCwd };
    if (intake.isExcluded(place))
      throw new DreamdError('excluded', 'Its project is in agents.exclude.', 'Take it out of that list first.');
    const id = `i${digest(`${path}\n${key}`, 12)}`;
    const body = cleanBody(text);
    const known = store.catalog.note(id);
    if (known?.author === 'agent' && !isProtected(known) && saidAt > known.saidAt && known.body !== body)
      draft.put({ ...known, ...fields, body, saidAt });
    if (known || revisionOf(store.db, id) > 0) continue;
    const scope = {
      project: fields.type === 'user' && !given.project ? null : projects.register(place),
      subagent: null,
    };
    draft.put(newNote(scope, body, draft.now, { ...fields, id, path: notePath(scope, id), author: 'agent', saidAt }));
  }
  const edits = draft.edits();
  store.commit(edits, { cause: 'import' });
  return edits.length;
}
