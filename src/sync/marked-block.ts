import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { escapeList } from '../text/markdown-escape.js';
import { DreamdError } from '../util/errors.js';
import { plainLines } from '../util/files.js';
import { replaceFile } from '../util/replace-file.js';

const BEGIN = '<!-- dreamd:begin -->';
const END = '<!-- dreamd:end -->';
const NOTICE = '<!-- Written by "dreamd context --write". Edits between these markers are overwritten. -->';
const PROMOTED = '<!-- dreamd:promoted. The rules below were added by "dreamd promote". They are yours to edit. -->';
const MARKER = /^[ \t]{0,3}<!--\s*dreamd:(begin|end)\s*-->\s*$/;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/;

const refusal = (path: string, cause: string, hint: string): DreamdError =>
  new DreamdError('invalid_request', `${path} ${cause}. Nothing was changed.`, hint);

interface Marker {
  kind: string;
  /** An index into the lines. */
  line: number;
}

/** A marker inside a code fence is only an example. Fences inside the block are ignored: a note may leave one open. */
function markersIn(lines: string[]): { markers: Marker[]; endsInFence: boolean } {
  const markers: Marker[] = [];
  let fence = '';
  for (const [line, text] of lines.entries()) {
    const kind = MARKER.exec(text)?.[1];
    const [, run = '', rest = ''] = FENCE.exec(text) ?? [];
    if (fence) fence = run.startsWith(fence) && !rest.trim() ? '' : fence;
    else if (kind) markers.push({ kind, line });
    else if (markers.at(-1)?.kind !== 'begin') fence = run;
  }
  return { markers, endsInFence: fence !== '' };
}

/**
 * Escapes markers and Markdown, since the text may be a teammate's or an agent's. The <dreamd-memory> lines stay as they
 * are: dreamd wrote them, and no note can hold one.
 */
const escapeForBlock = (text: string): string =>
  escapeList(plainLines(text).replace(/<(?=!--\s*dreamd:)/gi, '‹')).replace(/^\\(?=<\/?dreamd-memory>$)/gm, '');

/** The lines between the markers: first those of `context --write`, and from `PROMOTED` on those of `promote`. */
interface Block {
  context: string[];
  promoted: string[];
}

function parseBlock(lines: string[]): Block {
  const bare = lines.map((line) => line.replace(/\r?\n$/, ''));
  const at = bare.findIndex((line) => /^\s*<!--\s*dreamd:promoted\b/.test(line));
  return at === -1 ? { context: bare, promoted: [] } : { context: bare.slice(0, at), promoted: bare.slice(at) };
}

/** The newlines that leave one blank line between a file's content and a new block. */
function gapAfter(content: string, newline: string): string {
  if (content === '' || /\n\r?\n$/.test(content)) return '';
  return newline.repeat(content.endsWith('\n') ? 1 : 2);
}

/** The file with its block changed. The markers are added at its end if it has none. */
function withBlock(path: string, original: string, change: (block: Block) => Block): string {
  const byteOrderMark = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const content = original.slice(byteOrderMark.length);
  const lines = content.split(/(?<=\n)/);
  const { markers, endsInFence } = markersIn(lines);
  const [begin, end] = markers;
  const newline = /\r?\n/.exec(lines[begin?.line ?? 0] ?? '')?.[0] ?? '\n';
  const { context, promoted } = change(parseBlock(begin ? lines.slice(begin.line + 1, end?.line) : []));
  const inside = `${[...context, ...promoted].join('\n')}\n`.replaceAll('\n', newline);
  if (!begin) {
    if (endsInFence) throw refusal(path, 'has a code fence that is never closed', 'Close it, then run this again.');
    return original + gapAfter(content, newline) + BEGIN + newline + inside + END + newline;
  }
  if (markers.length !== 2 || begin.kind !== 'begin' || end?.kind !== 'end') {
    const found = markers.map(({ kind, line }) => `"${kind}" at line ${line + 1}`).join(', ');
    throw refusal(path, `has damaged markers: ${found}`, `Leave one ${BEGIN} and one ${END} after it, or neither.`);
  }
  return byteOrderMark + lines.slice(0, begin.line + 1).join('') + inside + lines.slice(end.line).join('');
}

/** Strict, and it keeps a byte order mark, since the text is written back. */
function decodeUtf8(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** A file's text, which is empty if it does not exist yet. */
export function readMarkdownFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw refusal(path, 'is not a file', 'Name a Markdown file, such as AGENTS.md.');
  const text = decodeUtf8(stats ? readFileSync(path) : Buffer.alloc(0));
  if (text === undefined || text.includes('\0')) throw refusal(path, 'is not UTF-8 text', 'Save it as UTF-8.');
  return text;
}

export function writeMarkdownFile(path: string, text: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!existsSync(dirname(path))) throw refusal(path, 'is in a folder that does not exist', 'Make the folder first.');
  if (stats && !(stats.mode & 0o222)) throw refusal(path, 'is read-only', 'Make it writable, then run this again.');
  replaceFile(path, text, 0o644);
}

/** Keeps the context in a file's marked block current, and every other byte as it is. Returns whether it had to write. */
export function writeBlock(path: string, text: string): boolean {
  const original = readMarkdownFile(path);
  const escaped = escapeForBlock(text);
  const updated = withBlock(path, original, ({ promoted }) => ({
    context: escaped ? [NOTICE, escaped] : [NOTICE],
    promoted,
  }));
  if (updated !== original) writeMarkdownFile(path, updated);
  return updated !== original;
}

/** The file with a rule added to its marked block, as an item of a list. */
export const withPromotedRule = (path: string, original: string, rule: string): string =>
  withBlock(path, original, ({ context, promoted }) => ({
    context,
    promoted: [...(promoted.length > 0 ? promoted : [PROMOTED]), escapeForBlock(`- ${rule.replace(/\n+/g, '\n  ')}`)],
  }));
