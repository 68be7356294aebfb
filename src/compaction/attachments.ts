import { PATH_ARGUMENTS } from '../ingest/calls.js';
import { asObject, asText } from '../util/json.js';
import { type Block, blocksOf, isCall, isResult, resultText } from './conversation.js';
import type { Secrets } from './record.js';
import { firstTokens, textTokens } from './tokens.js';
import type { ShownItem } from './view.js';
import type { Window } from './window.js';

const MAX_FILES = 5;
const FILE_TOKENS = 5000;
const LEAST_FILE_TOKENS = 50;
const CUT_NOTICE = '\n[The rest is left out: read the file again for it.]';

function pathReadBy({ name, input }: Block): string | undefined {
  const fields = asObject(input);
  const command = asText(fields.command) ?? '';
  if (command !== 'view' && !/(?:^|[^a-z])(?:read|view|open|cat)|get_?file/i.test(String(name)))
    return /^cat +([\w./~-]+)$/.exec(command)?.[1];
  return PATH_ARGUMENTS.map((argument) => asText(fields[argument])).find(Boolean);
}

/** The last reading of each file, newest first. The file itself is never opened. */
function readingsIn({ items, results }: Window): { path: string; line: number; text: () => string }[] {
  const paths = new Map<string, string | undefined>();
  const readings = items.flatMap(({ message, line, entry }) =>
    blocksOf(message).flatMap((block) => {
      if (isCall(block)) paths.set(block.id, pathReadBy(block));
      if (!isResult(block) || block.is_error) return [];
      const [id, path] = [block.tool_use_id, paths.get(block.tool_use_id)];
      if (!path || entry.cleared?.includes(id)) return [];
      const isInFile = (): boolean => results.isStandIn(block) && results.has(id);
      return { path, line, text: () => (isInFile() ? results.read(id, 0, FILE_TOKENS * 8).text : resultText(block)) };
    }),
  );
  const seen = new Set<string>();
  return readings.reverse().filter(({ path }) => !seen.has(path) && seen.add(path));
}

/** Those of the five most recently read files that are not among the messages that stay, as far as room allows. */
export function recentFiles(window: Window, staying: ShownItem[], secrets: Secrets, room: number): string[] {
  const present = new Set(staying.map(({ item }) => item.line));
  const files: string[] = [];
  let left = room;
  for (const { path, line, text } of readingsIn(window).slice(0, MAX_FILES)) {
    const wrap = (body: string): string => `<file path=${JSON.stringify(secrets.redact(path))}>\n${body}\n</file>`;
    const allowed = Math.min(FILE_TOKENS, left) - textTokens(wrap(CUT_NOTICE)) - 1;
    if (present.has(line) || allowed < LEAST_FILE_TOKENS) continue;
    const whole = secrets.redact(text());
    const file = wrap(textTokens(whole) <= allowed ? whole : firstTokens(whole, allowed) + CUT_NOTICE);
    files.push(file);
    left -= textTokens(file) + 1;
  }
  return files;
}
