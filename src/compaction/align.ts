import { crc32 } from 'node:zlib';
import { groupBy } from '../util/collections.js';
import { asObject } from '../util/json.js';
import { type ApiMessage, type Block, blocksOf, isText, isToolCall, isToolResult } from './conversation.js';
import { isThinkingOrPlaceholder } from './markers.js';
import type { Compaction, Entry, FitState } from './state.js';
import { estimateTokens } from './tokens.js';
import type { ToolResults } from './tool-results.js';

/** Shorter messages, such as "yes", are often repeated, so one that appears out of place is taken as new. */
const DISTINCTIVE_TOKENS = 60;

export interface SentMessage {
  message: ApiMessage;
  /** Its index in the request. */
  index: number;
}

/** One of the caller's messages, with the entry under which the session knows it. */
export interface TrackedMessage extends SentMessage {
  /** The entry's id. */
  id: number;
  entry: Entry;
  /** What of it the stored transcript does not have yet. */
  unstored: 'all' | 'tools' | undefined;
}

/** Every call hashes the whole history, and a match also needs the right position, so a checksum and a length will do. */
function fingerprint(texts: string[]): string {
  let sum = 0;
  let length = 0;
  for (const text of texts) {
    // zlib starts afresh when it is given nothing.
    if (text) sum = crc32(text, sum);
    length += text.length + 1;
  }
  return `${sum.toString(36)}.${length}`;
}

/** Harnesses add these to the last message, and take them away on the next call. */
export const isReminder = (block: Block): boolean =>
  isText(block) && block.text.startsWith('<system-reminder>') && block.text.trimEnd().endsWith('</system-reminder>');

function identityOf(block: Block): string {
  if (isText(block)) return block.text;
  if (block.source === undefined) return `${block.type} ${block.id ?? block.tool_use_id ?? ''}`;
  const { data, url, file_id, content } = asObject(block.source);
  if (typeof data === 'string') return `${data.length} ${data.slice(0, 1000)} ${data.slice(-1000)}`;
  return String(url ?? file_id ?? blocksOf({ content }).map(asObject).map(identityOf));
}

function keyOf({ role, content }: ApiMessage): string {
  const blocks = blocksOf({ content }).filter((block) => !isThinkingOrPlaceholder(block) && !isReminder(block));
  return role[0] + fingerprint(blocks.map(identityOf));
}

/** Undefined if the message has no tool block, or if a placeholder has replaced one of its results. */
function toolsHashOf({ content }: ApiMessage, results: ToolResults): string | undefined {
  if (typeof content === 'string') return undefined;
  const contents: string[] = [];
  for (const block of content) {
    if (isToolCall(block)) contents.push(JSON.stringify(block.input ?? null));
    if (!isToolResult(block)) continue;
    if (results.isPlaceholder(block)) return undefined;
    for (const inner of blocksOf(block)) contents.push(identityOf(inner));
  }
  return contents.length > 0 ? fingerprint(contents) : undefined;
}

/** Finds the entry of each message of a request, in order. */
class EntryMatcher {
  /** The position in `expected` at which the next message should be. */
  private cursor = 0;
  private readonly used = new Set<number>();
  private idsByKey: Map<string | undefined, number[]> | undefined;
  private positions: Map<number, number> | undefined;

  /**
   * `expected` holds the entry ids that a caller would send if it only appended. Up to the position `maySkipTo`, the
   * request may leave some of them out.
   */
  constructor(
    private readonly entries: Entry[],
    private readonly expected: number[],
    private readonly maySkipTo: number,
  ) {}

  /** The id of the message's entry, or undefined if the message is new. `previous` is the id of the one before it. */
  match(message: ApiMessage, key: string, nextKey: string | undefined, previous: number): number | undefined {
    const isExpected = this.keyAt(this.cursor) === key;
    const id = isExpected ? this.expected[this.cursor++] : this.search(message, key, nextKey, previous);
    if (id === undefined || this.used.has(id)) return undefined;
    this.used.add(id);
    return id;
  }

  /** After an edit or a rewind, the message may be on a branch that was left earlier, or further on than expected. */
  private search(message: ApiMessage, key: string, nextKey: string | undefined, previous: number): number | undefined {
    this.idsByKey ??= groupBy(this.entries.keys(), (id) => this.entries[id]?.key);
    const candidates = this.idsByKey.get(key)?.filter((id) => !this.used.has(id));
    if (!candidates?.length) return undefined;
    const followsEdit = previous !== -1 && !this.used.has(previous);
    const isFurtherOn = (id: number): boolean => {
      const position = this.positionOf(id);
      if (position < this.cursor) return false;
      const skipsEditedMessage = followsEdit && position === this.cursor + 1;
      const nextMatchesToo = nextKey !== undefined && this.keyAt(position + 1) === nextKey;
      return position <= this.maySkipTo || skipsEditedMessage || nextMatchesToo || isDistinctive(message);
    };
    const found = candidates.find((id) => this.entries[id]?.after === previous) ?? candidates.find(isFurtherOn);
    if (found !== undefined) this.cursor = Math.max(this.cursor, this.positionOf(found) + 1);
    return found;
  }

  private keyAt(position: number): string | undefined {
    return this.entries[this.expected[position] ?? -1]?.key;
  }

  private positionOf(id: number): number {
    this.positions ??= new Map(this.expected.map((expectedId, position) => [expectedId, position]));
    return this.positions.get(id) ?? -1;
  }
}

/** Whether a message is unlikely to be sent twice: it has a tool call's id, or it is long. */
const isDistinctive = (message: ApiMessage): boolean =>
  blocksOf(message).some((block) => isToolCall(block) || isToolResult(block)) ||
  estimateTokens(message) > DISTINCTIVE_TOKENS;

/** Brings an entry up to date with its message. Returns what of the message has yet to be stored. */
function updateEntry(
  entry: Entry,
  message: ApiMessage,
  isNew: boolean,
  results: ToolResults,
): TrackedMessage['unstored'] {
  const tools = toolsHashOf(message, results);
  const haveToolsChanged = tools !== undefined && tools !== entry.tools;
  if (!isNew && !haveToolsChanged) return undefined;
  if (tools) entry.tools = tools;
  if (blocksOf(message).some((block) => block.is_error === true)) entry.failed = true;
  return isNew ? 'all' : 'tools';
}

/**
 * Matches the messages of a request to the session's entries, whether the caller sends its full history, continues
 * from a result with the `carried` compaction, or has edited either. Adds entries for new messages to `state`, and
 * sets its path to the current conversation.
 */
export function align(
  state: FitState,
  sent: SentMessage[],
  carried: Compaction | undefined,
  results: ToolResults,
): TrackedMessage[] {
  const { entries } = state;
  const { covers = [], kept = [] } = carried ?? {};
  const covered = new Set(covers);
  const expected = [...kept, ...state.path.filter((id) => !covered.has(id))];
  const matcher = new EntryMatcher(entries, expected, kept.length > 0 ? kept.length : -1);
  const keys = sent.map(({ message }) => keyOf(message));
  let previous = -1;
  const tracked = sent.map(({ message, index }, at): TrackedMessage => {
    const key = keys[at] ?? '';
    // In the full history, the first message after a compaction follows the last one that it covers.
    const after = previous === -1 || covered.has(previous) ? (covers.at(-1) ?? previous) : previous;
    const knownId = matcher.match(message, key, keys[at + 1], after);
    if (knownId === undefined) entries.push({ key, after });
    const id = knownId ?? entries.length - 1;
    const entry = entries[id] as Entry;
    previous = id;
    return { message, index, id, entry, unstored: updateEntry(entry, message, knownId === undefined, results) };
  });
  state.path = [...covers, ...tracked.map(({ id }) => id).filter((id) => !covered.has(id))];
  return tracked;
}
