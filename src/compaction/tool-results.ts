import { rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { byteLength } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { bytesAt, flushFolder, writeAtomically } from '../util/files.js';
import { digest } from '../util/ids.js';
import { type Block, blocksOf, isText, resultText } from './conversation.js';
import { CLEARED, sessionRoute } from './markers.js';

const PERSIST_BYTES = 20 * 1024;
export const PREVIEW_BYTES = 2000;
/** What the preview suggests to read at once: little enough not to be persisted itself. */
const RANGE_BYTES = 16_000;
const MAX_CONTINUATION_BYTES = 3;
const PREVIEW_OPENING = '<persisted-output>\nToo long for the conversation';

export type ToolResultBlock = Block & { tool_use_id: string };

export interface Range {
  text: string;
  total: number;
  next: number | null;
}

/** An id that is not a plain file name is stored under its hash. */
const fileName = (id: string): string =>
  /^[\p{L}\p{N}_-][\p{L}\p{N}_.-]*$/u.test(id) && byteLength(id) <= 200 ? id : `~${digest(id)}`;

function startOfCharacter(bytes: Buffer, from: number): number {
  let at = from;
  while (((bytes[at] ?? 0) & 0xc0) === 0x80) at++;
  return at;
}

export const isOversize = (result: Block): boolean => byteLength(resultText(result)) > PERSIST_BYTES;

/** The files of one session's large tool results, and the previews that replace them in the conversation. */
export class ToolResults {
  private readonly folder: string;

  constructor(
    root: string,
    private readonly session: string,
  ) {
    this.folder = join(root, fileName(session));
  }

  private pathOf(id: string): string {
    return join(this.folder, `${fileName(id)}.txt`);
  }

  private routeOf(id: string): string {
    return `${sessionRoute(this.session)}/tool-results/${encodeURIComponent(id.toWellFormed())}?`;
  }

  /** Depends on the caller's text alone, so it is the same on every call without being stored. */
  preview(result: ToolResultBlock): Block {
    const text = resultText(result);
    const bytes = Buffer.from(text.slice(0, PREVIEW_BYTES + 1));
    const preview = [
      `${PREVIEW_OPENING} (${byteLength(text)} bytes). All of it is in ${this.pathOf(result.tool_use_id)}`,
      `Read a range of bytes with GET ${this.routeOf(result.tool_use_id)}offset=0&length=${RANGE_BYTES}`,
      'It begins:',
      bytes.toString('utf8', 0, startOfCharacter(bytes, PREVIEW_BYTES - MAX_CONTINUATION_BYTES)),
      '</persisted-output>',
    ].join('\n');
    const attachments = blocksOf(result).filter((block) => !isText(block));
    return { ...result, content: attachments.length > 0 ? [{ type: 'text', text: preview }, ...attachments] : preview };
  }

  /** Whether a result is a preview or a cleared marker that dreamd wrote, and the caller has sent back. */
  isPlaceholder(result: ToolResultBlock): boolean {
    const text = resultText(result);
    if (!text.startsWith(PREVIEW_OPENING)) return text === CLEARED;
    return text.includes(this.routeOf(result.tool_use_id)) && !isOversize(result);
  }

  save(id: string, redacted: string): void {
    writeAtomically(this.pathOf(id), redacted);
    for (const folder of [this.folder, dirname(this.folder)]) flushFolder(folder);
  }

  has(id: string): boolean {
    return statSync(this.pathOf(id), { throwIfNoEntry: false }) !== undefined;
  }

  /** In bytes. A character belongs to the range that holds its first byte, so adjacent ranges join up exactly. */
  read(id: string, offset = 0, length = Number.POSITIVE_INFINITY): Range {
    const total = statSync(this.pathOf(id), { throwIfNoEntry: false })?.size;
    if (total === undefined) {
      throw new DreamdError(
        'not_found',
        `Session "${this.session}" has no persisted tool result "${id}".`,
        `Only large results get a file. GET ${sessionRoute(this.session)}/messages has the others.`,
      );
    }
    const start = Math.min(offset, total);
    const bytes = bytesAt(this.pathOf(id), start, Math.min(total, start + length + MAX_CONTINUATION_BYTES));
    const end = startOfCharacter(bytes, Math.min(length, bytes.length));
    const text = bytes.toString('utf8', startOfCharacter(bytes, 0), end);
    return { text, total, next: start + end < total ? start + end : null };
  }

  erase(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
