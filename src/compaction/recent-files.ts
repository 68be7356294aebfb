import { PATH_ARGUMENTS } from '../ingest/calls.js';
import { asObject, asText } from '../util/json.js';
import type { ContextWindow } from './context-window.js';
import { type Block, blocksOf, isToolCall, isToolResult, resultText } from './conversation.js';
import type { SessionSecrets } from './secrets.js';
import { estimateTextTokens, truncateToTokens } from './tokens.js';
import type { CallerMessage } from './view.js';

const MAX_FILES = 5;
const FILE_TOKENS = 5000;
const LEAST_FILE_TOKENS = 50;
const CUT_NOTICE = '\n[The rest is left out: read the file again for it.]';

const READING_TOOL = /(?:^|[^a-z])(?:read|view|open|cat)|get_?file/i;

interface FileRead {
  path: string;
  entryId: number;
  text: () => string;
}

/** The path that a tool call reads, by a reading tool or by a plain `cat`. */
function pathReadBy({ name, input }: Block): string | undefined {
  const fields = asObject(input);
  const command = asText(fields.command) ?? '';
  if (command === 'view' || READING_TOOL.test(String(name)))
    return PATH_ARGUMENTS.map((argument) => asText(fields[argument])).find(Boolean);
  return /^cat +([\w./~-]+)$/.exec(command)?.[1];
}

/** The last read of each file, newest first. Its text is the tool's result: the file itself is never opened. */
function latestReads({ tracked, results }: ContextWindow): FileRead[] {
  const pathsByCall = new Map<string, string | undefined>();
  const reads = new Map<string, FileRead>();
  for (const { message, id: entryId, entry } of tracked) {
    for (const block of blocksOf(message)) {
      if (isToolCall(block)) pathsByCall.set(block.id, pathReadBy(block));
      if (!isToolResult(block) || block.is_error) continue;
      const id = block.tool_use_id;
      const path = pathsByCall.get(id);
      if (!path || entry.cleared?.includes(id)) continue;
      const text = (): string =>
        results.isPlaceholder(block) && results.has(id) ? results.read(id, 0, FILE_TOKENS * 8).text : resultText(block);
      reads.delete(path);
      reads.set(path, { path, entryId, text });
    }
  }
  return [...reads.values()].reverse();
}

/** Those of the five most recently read files that are not among the messages that stay, as far as room allows. */
export function recentFiles(
  window: ContextWindow,
  staying: CallerMessage[],
  secrets: SessionSecrets,
  room: number,
): string[] {
  const present = new Set(staying.map(({ source }) => source.id));
  const files: string[] = [];
  let left = room;
  for (const { path, entryId, text } of latestReads(window).slice(0, MAX_FILES)) {
    const wrap = (body: string): string => `<file path=${JSON.stringify(secrets.redact(path))}>\n${body}\n</file>`;
    const allowed = Math.min(FILE_TOKENS, left) - estimateTextTokens(wrap(CUT_NOTICE)) - 1;
    if (present.has(entryId) || allowed < LEAST_FILE_TOKENS) continue;
    const whole = secrets.redact(text());
    const file = wrap(estimateTextTokens(whole) <= allowed ? whole : truncateToTokens(whole, allowed) + CUT_NOTICE);
    files.push(file);
    left -= estimateTextTokens(file) + 1;
  }
  return files;
}
