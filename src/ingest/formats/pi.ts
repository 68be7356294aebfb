import type { Part, Role } from '../../storage/messages/types.js';
import { type Enclosure, replaceEnclosed } from '../../text/enclosed.js';
import { asArray, asObject, asText, type JsonObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { splitUserText } from '../origin.js';
import { addParts, derivedId, partsOf, textOf, textOrEmpty, toolCall, toolResult } from './content.js';
import type { LineFormat, RecordReader, Sink } from './format.js';
import { Tree } from './rewinds.js';

const BOOKKEEPING = new Set(
  'model_change thinking_level_change compaction branch_summary custom custom_message label session_info'.split(' '),
);
const EXPANDED: Enclosure = {
  opening: /^<(skill|file) name=/gm,
  closing: /(<\/(?:skill|file)>)/g,
  closersOf: ([, tag]) => [`</${tag}>`],
};

function userParts(text: string): Part[] {
  const expanded: string[] = [];
  const typed = replaceEnclosed(text, EXPANDED, (span) => {
    expanded.push(span);
    return '';
  });
  return [{ origin: 'harness', text: expanded.join('\n') }, ...splitUserText(typed.trim())];
}

function conversationOf(message: JsonObject): [Role, Part[]] {
  const text = textOf(message.content);
  switch (message.role) {
    case 'user':
      return ['user', userParts(text)];
    case 'assistant': {
      const blocks = typeof message.content === 'string' ? [{ text }] : asArray(message.content).map(asObject);
      return [
        'assistant',
        blocks.flatMap((block: JsonObject) =>
          block.type === 'toolCall' ? toolCall(block.name, block.arguments, block.id) : partsOf('assistant', block),
        ),
      ];
    }
    case 'toolResult':
      return ['tool', [toolResult(text, message.toolCallId, message.isError === true)]];
    case 'bashExecution':
      return ['tool', partsOf('tool', `$ ${textOf(message.command)}\n${textOf(message.output)}`)];
    default:
      return ['system', partsOf('system', text)];
  }
}

function open(sink: Sink): RecordReader {
  let forkedAt: string | undefined;
  const tree = new Tree();
  sink.facts.agent = 'pi';
  return {
    read(record, line) {
      const timestamp = readTime(record.timestamp);
      const parent = record.parentId === null ? null : asText(record.parentId);
      if (record.type !== 'message') tree.addBookkeeping(textOrEmpty(record.id), parent);
      if (record.type === 'session') {
        Object.assign(sink.facts, { session: asText(record.id), cwd: asText(record.cwd) });
        forkedAt = record.parentSession || record.branchedFrom ? timestamp : undefined;
      } else if (record.type === 'message') {
        const [role, parts] = conversationOf(asObject(record.message));
        // Not the entry's id: pi gives old files ids when it loads them, and the messages would be stored twice.
        const id = derivedId(Date.parse(timestamp ?? '').toString(36), role, parts);
        addParts(
          sink,
          {
            id,
            role,
            line,
            timestamp,
            parents: tree.addMessage(textOrEmpty(record.id), parent),
            copied: Boolean(forkedAt && timestamp && timestamp < forkedAt),
          },
          parts,
        );
      } else if (!BOOKKEEPING.has(textOrEmpty(record.type))) sink.countUnknown(record.type);
    },
  };
}

export const pi: LineFormat = {
  name: 'pi',
  recognises: (record) => record.type === 'session' && 'id' in record && 'cwd' in record,
  open,
};
