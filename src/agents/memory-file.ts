// Reads a Markdown file of Claude Code's or Codex's own memory as a list of notes.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Env, expandTilde } from '../config/home.js';
import { folderOfSlug, slugOf } from '../ingest/paths.js';
import { BrokenFile, readFrontMatter } from '../notes/front-matter.js';
import { NOTE_TYPES, type Note } from '../notes/note.js';
import { redact } from '../text/redact.js';
import { clip, percentDecode } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { bytesAt, readText } from '../util/files.js';
import { asObject, asText, type JsonObject } from '../util/json.js';
import { readTime } from '../util/time.js';

export interface Section {
  /** Its heading, and its place among the sections with that heading. Empty for a file that is one note. */
  key: string;
  body: string;
}

export interface MemoryFile {
  sections: Section[];
  fields: Partial<Pick<Note, 'name' | 'description' | 'type'>>;
  /** Milliseconds since the epoch. */
  writtenAt: number;
}

interface Line {
  text: string;
  isCode: boolean;
}

const HEAD_BYTES = 256 * 1024;
const MAX_TRANSCRIPTS = 20;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)$/;
const INDEX_LINE = /^\s*[-*] \[[^\]]*\]\(([^):]+\.md)\)/;
const CWD = /\bcwd[=:] ?`?((?:~?\/|[A-Za-z]:[/\\])[^;,`]*)/;

/** The folder under Claude Code's projects/ whose memory/ holds this file, if any. */
export const claudeFolderOf = (path: string): string | undefined =>
  /^(.*[/\\]projects[/\\][^/\\]+)[/\\]memory[/\\]/.exec(path)?.[1];

/**
 * The working folder of one of Claude Code's project folders. The folder's name is a lossy encoding of that path, so
 * the transcripts in it are checked first for a `cwd` that matches.
 */
export function projectOfClaudeFolder(folder: string): string {
  const slug = basename(folder);
  const transcripts = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => path.endsWith('.jsonl') && existsSync(path));
  let other: string | undefined;
  for (const path of transcripts.slice(0, MAX_TRANSCRIPTS)) {
    const quoted = /"cwd": ?("(?:[^"\\]|\\.)+")/.exec(bytesAt(path, 0, HEAD_BYTES).toString())?.[1];
    const cwd: string | undefined = quoted && JSON.parse(quoted);
    if (cwd && slugOf(cwd) === slug) return cwd;
    other ??= cwd;
  }
  return folderOfSlug(slug) ?? other ?? `/${slug}`;
}

/** A fence ends at a bare run of its own character that is at least as long, or else with the file. */
function linesOf(markdown: string): Line[] {
  let fence: string | undefined;
  return markdown.split('\n').map((text) => {
    const [, run, rest = ''] = FENCE.exec(text) ?? [];
    const isCode = fence !== undefined || run !== undefined;
    if (fence === undefined) fence = run;
    else if (run?.startsWith(fence) && !rest.trim()) fence = undefined;
    return { text, isCode };
  });
}

/** A line of MEMORY.md that points to another memory file. Any other link is part of a note. */
function isIndexLine({ text, isCode }: Line, path: string): boolean {
  const target = isCode || basename(path) !== 'MEMORY.md' ? undefined : INDEX_LINE.exec(text)?.[1];
  if (target === undefined) return false;
  return /^(?:\.\/)?[^/]+$/.test(target) || existsSync(join(dirname(path), percentDecode(target)));
}

const headingLevel = ({ text, isCode }: Line): number => (isCode ? 0 : (/^(#+) /.exec(text)?.[1]?.length ?? 0));

/** The folder that a section of Codex's memory applies to, by its `applies_to` line if it has one. */
export function cwdIn(body: string, env: Env): string | undefined {
  const prose = linesOf(body).flatMap(({ text, isCode }) => (isCode ? [] : text));
  const stated = prose.filter((line) => line.startsWith('applies_to:'));
  const written = (stated.length > 0 ? stated : prose).map((line) => CWD.exec(line)?.[1]).find(Boolean);
  if (!written) return undefined;
  // The path may contain spaces and be followed by other words, so take the longest prefix that exists on disk.
  const words = written.trim().split(' ');
  const candidates = words.map((_, at) => expandTilde(words.slice(0, at + 1).join(' '), env));
  return candidates.findLast((path) => existsSync(path)) ?? candidates[0];
}

export const headingOf = (body: string): string => /^#+ (.*)/.exec(body)?.[1] ?? '';

/**
 * Splits at first-level headings. If there is at most one, which is then the title, it splits at second-level ones too.
 */
function sectionsOf(markdown: string, path: string): Section[] {
  const lines = linesOf(markdown).filter((line) => !isIndexLine(line, path));
  const titles = lines.filter((line) => headingLevel(line) === 1);
  const deepest = titles.length > 1 || titles[0]?.text.startsWith('# Task Group') ? 1 : 2;
  const groups: Line[][] = [];
  for (const line of lines) {
    const level = headingLevel(line);
    if (groups.length === 0 || (level > 0 && level <= deepest)) groups.push([]);
    groups.at(-1)?.push(line);
  }
  const seen = new Map<string, number>();
  return groups.flatMap((group) => {
    const body = group.map(({ text }) => text).join('\n');
    const heading = headingOf(body);
    seen.set(heading, (seen.get(heading) ?? 0) + 1);
    const saysSomething = group.some(
      (line) => headingLevel(line) === 0 && !/^v\d+$/.test(line.text) && /[\p{L}\p{N}].*[\p{L}\p{N}]/u.test(line.text),
    );
    return saysSomething ? { key: `${heading}\n${seen.get(heading)}`, body } : [];
  });
}

function frontMatterOf(path: string): { fields: JsonObject; body: string } {
  try {
    return readFrontMatter(readText(path) ?? '');
  } catch (error) {
    if (error instanceof BrokenFile)
      throw new DreamdError('unknown_format', `It ${error.message}.`, 'Mend it, then import it again.');
    throw error;
  }
}

/** A file whose front matter names or describes it is one note. Any other is a list of topics. */
export function readMemoryFile(path: string): MemoryFile {
  const { fields: outer, body } = frontMatterOf(path);
  const given = { ...asObject(outer.metadata), ...outer };
  const label = (value: unknown): string | null => (asText(value) ? clip(redact(String(value)), 300) : null);
  const [name, description] = [label(outer.name), label(outer.description)];
  const type = NOTE_TYPES.find((known) => known === given.type);
  const date = readTime(given.modified ?? given.updated);
  const isOneNote = name !== null || description !== null;
  return {
    sections: isOneNote ? [{ key: '', body: body || (description ?? name ?? '') }] : sectionsOf(body, path),
    fields: { ...(isOneNote && { name, description }), ...(type && { type }) },
    // Copying or cloning a file gives it a new time, so a date in its front matter counts for more.
    writtenAt: date ? Date.parse(date) : statSync(path).mtimeMs,
  };
}
