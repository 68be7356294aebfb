import type { Part, Role } from '../../storage/messages/types.js';
import { type Enclosure, replaceEnclosed } from '../../text/enclosed.js';
import { readTime } from '../../util/time.js';
import { splitUserText } from '../origin.js';
import { addParts, derivedId } from './content.js';
import type { Sink, TextFormat } from './format.js';

const HEADER = /^# aider chat started at (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)/;
const COMMAND_WITH_SPEECH = /^\/(?:ask|code|architect|context)\s+/;
const NOT_SPEECH = /^(?:<blank>$|[/!]\w)|\(Y\)es\/\(N\)o/;
const THINKING: Enclosure = {
  opening: /<(thinking-content-\w+)>/g,
  closing: /(<\/thinking-content-\w+>)/g,
  closersOf: ([, tag]) => [`</${tag}>`],
};

interface Block {
  role: Role;
  lines: string[];
  line: number;
  timestamp: string | undefined;
}

function roleByPrefix(line: string): Role {
  if (/^####(?: |$)/.test(line)) return 'user';
  return /^>(?: |$)/.test(line) ? 'tool' : 'assistant';
}

function blocksOf(lines: string[]): Block[] {
  // Typed lines end in two spaces and the assistant's headings do not, unless an editor has trimmed them all.
  const keepsSpaces = lines.some((line) => /^(?:####|>) .* {2}$/.test(line));
  const blocks: Block[] = [];
  let timestamp: string | undefined;
  let current: Block | undefined;
  let inFence = false;
  for (const [index, line] of lines.entries()) {
    const header = HEADER.exec(line);
    // The header's time is local.
    if (header) timestamp = readTime(Date.parse(`${header[1]}T${header[2]}`));
    const mayHavePrefix: boolean = keepsSpaces ? line.endsWith('  ') : !inFence;
    const role: Role = mayHavePrefix ? roleByPrefix(line) : 'assistant';
    if (header || role !== 'assistant') inFence = false;
    else if (line.startsWith('```')) inFence = !inFence;
    if (header || (role === 'assistant' && !line.trim() && current?.role !== 'assistant')) {
      current = undefined;
      continue;
    }
    if (current?.role !== role) {
      current = { role, lines: [], line: index + 1, timestamp };
      blocks.push(current);
    }
    current.lines.push(role === 'assistant' ? line : line.replace(/^(?:####|>) ?/, '').trimEnd());
  }
  return blocks;
}

function partsOf({ role, lines }: Block): Part[] {
  const text = lines.join('\n').trim();
  if (role === 'tool') return [{ origin: 'tool', text }];
  if (role === 'assistant') return [{ origin: 'assistant', text: replaceEnclosed(text, THINKING, () => '').trim() }];
  const speech = text.replace(COMMAND_WITH_SPEECH, '');
  return NOT_SPEECH.test(speech) ? [{ origin: 'harness', text }] : splitUserText(speech);
}

/** The whole file is one session, since aider appends every chat of a project to it. */
function read(lines: string[], sink: Sink): void {
  sink.facts.agent = 'aider';
  let echo: string | undefined;
  let position = 0;
  for (const block of blocksOf(lines)) {
    const parts = partsOf(block);
    const text = parts.map((part) => part.text).join();
    // "/ask text" is logged again without the command.
    const isEcho = block.role === 'user' && text === echo;
    echo = block.role === 'user' && COMMAND_WITH_SPEECH.test(block.lines[0] ?? '') ? text : undefined;
    if (!isEcho)
      addParts(
        sink,
        {
          id: derivedId(++position, block.role, parts),
          role: block.role,
          line: block.line,
          timestamp: block.timestamp,
        },
        parts,
      );
  }
}

export const aider: TextFormat = {
  name: 'aider',
  recognises: (lines) => lines.some((line) => HEADER.test(line)),
  read,
};
