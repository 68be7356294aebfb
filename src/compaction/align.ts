import { crc32 } from 'node:zlib';
import { groupBy } from '../util/collections.js';
import { asObject } from '../util/json.js';
import { type ApiMessage, type Block, blocksOf, isCall, isResult, isText } from './conversation.js';
import { isThinkingOrStandIn } from './markers.js';
import type { Compaction, Entry, FitState } from './state.js';
import { messageTokens } from './tokens.js';
import type { ToolResults } from './tool-results.js';

/** Shorter messages, such as "yes", are said again, so one that turns up out of place is a new one. */
const DISTINCTIVE_TOKENS = 60;

/** One of the caller's messages, and what the session knows of it. */
export interface Item {
  message: ApiMessage;
  /** Its place in the request. */
  index: number;
  line: number;
  entry: Entry;
  /** What the transcript does not have yet. */
  unstored: 'all' | 'tools' | undefined;
}

/** Every call reads the whole history, and a match also needs the right place, so a checksum and a length will do. */
function fingerprint(texts: string[]): string {
  let [sum, length] = [0, 0];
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
  const blocks = blocksOf({ content }).filter((block) => !isThinkingOrStandIn(block) && !isReminder(block));
  return role[0] + fingerprint(blocks.map(identityOf));
}

/** Undefined if the message has no tool block, or if dreamd's stand-ins hide what they held. */
function toolsHashOf({ content }: ApiMessage, results: ToolResults): string | undefined {
  if (typeof content === 'string') return undefined;
  const held: string[] = [];
  for (const block of content) {
    if (isCall(block)) held.push(JSON.stringify(block.input ?? null));
    if (!isResult(block)) continue;
    if (results.isStandIn(block)) return undefined;
    for (const inner of blocksOf(block)) held.push(identityOf(inner));
  }
  return held.length > 0 ? fingerprint(held) : undefined;
}

/** Finds the known line of each message in turn. */
class Matcher {
  private at = 0;
  private readonly used = new Set<number>();
  private linesByKey: Map<string | undefined, number[]> | undefined;
  private places: Map<number, number> | undefined;

  /** `expected` is what a caller that only appends would send. The first `loose` of it need not be all there. */
  constructor(
    private readonly entries: Entry[],
    private readonly expected: number[],
    private readonly loose: number,
  ) {}

  private keyAt(place: number): string | undefined {
    return this.entries[this.expected[place] ?? -1]?.key;
  }

  match(message: ApiMessage, key: string, nextKey: string | undefined, previous: number): number | undefined {
    const line = this.keyAt(this.at) === key ? this.expected[this.at++] : this.search(message, key, nextKey, previous);
    if (line === undefined || this.used.has(line)) return undefined;
    this.used.add(line);
    return line;
  }

  /** After an edit or a rewind: a branch that was left earlier, or a place further on. */
  private search(message: ApiMessage, key: string, nextKey: string | undefined, previous: number): number | undefined {
    this.linesByKey ??= groupBy(this.entries.keys(), (line) => this.entries[line]?.key);
    const candidates = this.linesByKey.get(key)?.filter((line) => !this.used.has(line));
    if (!candidates?.length) return undefined;
    this.places ??= new Map(this.expected.map((line, place) => [line, place]));
    const placeOf = (line: number): number => this.places?.get(line) ?? -1;
    const followsEdit = !this.used.has(previous) && previous !== -1;
    const found =
      candidates.find((line) => this.entries[line]?.after === previous) ??
      candidates.find((line) => {
        const place = placeOf(line);
        if (place < this.at) return false;
        if (place <= this.loose || (followsEdit && place === this.at + 1)) return true;
        if (nextKey !== undefined && this.keyAt(place + 1) === nextKey) return true;
        const hasId = blocksOf(message).some((block) => isCall(block) || isResult(block));
        return hasId || messageTokens(message) > DISTINCTIVE_TOKENS;
      });
    if (found !== undefined) this.at = Math.max(this.at, placeOf(found) + 1);
    return found;
  }
}

/**
 * Tells which messages the session has seen, whether the caller sends its full history, carries on from a result, or
 * has edited either. Adds the new ones to `state`, and makes its path the conversation as it now stands.
 */
export function align(
  state: FitState,
  sent: { message: ApiMessage; index: number }[],
  carried: Compaction | undefined,
  results: ToolResults,
): Item[] {
  const { entries } = state;
  const { covers = [], kept = [] } = carried ?? {};
  const covered = new Set(covers);
  const matcher = new Matcher(
    entries,
    [...kept, ...state.path.filter((line) => !covered.has(line))],
    kept.length || -1,
  );
  const keys = sent.map(({ message }) => keyOf(message));
  let previous = -1;
  const items = sent.map(({ message, index }, at): Item => {
    const key = keys[at] ?? '';
    const after = previous === -1 || covered.has(previous) ? (covers.at(-1) ?? previous) : previous;
    const known = matcher.match(message, key, keys[at + 1], after);
    const line = known ?? entries.push({ key, after }) - 1;
    const entry = entries[line] as Entry;
    const tools = toolsHashOf(message, results);
    const unstored = known === undefined ? 'all' : tools && tools !== entry.tools ? 'tools' : undefined;
    if (tools) entry.tools = tools;
    if (unstored && blocksOf(message).some((block) => block.is_error === true)) entry.failed = true;
    previous = line;
    return { message, index, line, entry, unstored };
  });
  state.path = [...covers, ...items.map(({ line }) => line).filter((line) => !covered.has(line))];
  return items;
}
