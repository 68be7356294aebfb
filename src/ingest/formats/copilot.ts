import type { Part, Role } from '../../storage/messages/types.js';
import { asObject, asText, isObject, type JsonObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { withoutHuman } from '../origin.js';
import { addParts, derivedId, partsOf, textOrEmpty, toolCall, toolResult } from './content.js';
import type { LineFormat, RecordReader, Sink } from './format.js';

const BOOKKEEPING = /^(?:abort$|(?:session|system|hook|subagent|assistant|tool|skill|permission)\.)/;

function conversationOf(record: JsonObject): [Role, Part[]] | undefined {
  const data = asObject(record.data);
  switch (record.type) {
    case 'user.message': {
      // Never `transformedContent`, which has the harness's additions in it.
      const parts = partsOf('user', data.content);
      const isInjected = (data.source ?? 'user') !== 'user' || data.parentToolCallId || data.agentId || record.agentId;
      return ['user', isInjected ? withoutHuman(parts) : parts];
    }
    case 'assistant.message':
      return ['assistant', partsOf('assistant', data.content)];
    case 'tool.execution_start':
      return ['assistant', [toolCall(data.toolName, data.arguments, data.toolCallId)]];
    case 'tool.execution_complete': {
      const output = asObject(data.result).content ?? asObject(data.error).message;
      return ['tool', [toolResult(output, data.toolCallId, data.success === false)]];
    }
    default:
      return undefined;
  }
}

function open(sink: Sink): RecordReader {
  let position = 0;
  sink.facts.agent = 'copilot';
  return {
    read(record, line) {
      if (record.type === 'session.start') {
        const data = asObject(record.data);
        sink.facts.session ??= asText(data.sessionId);
        sink.facts.cwd ??= asText(asObject(data.context).cwd);
      }
      const [role, parts] = conversationOf(record) ?? [];
      if (role && parts) {
        position++;
        addParts(
          sink,
          {
            id: asText(record.id) ?? derivedId(position, role, parts),
            role,
            line,
            timestamp: readTime(record.timestamp),
          },
          parts,
        );
      } else if (!BOOKKEEPING.test(textOrEmpty(record.type))) sink.countUnknown(record.type);
    },
  };
}

export const copilot: LineFormat = {
  name: 'copilot',
  recognises: (record) => /^(?:session|user|assistant)\.\w/.test(textOrEmpty(record.type)) && isObject(record.data),
  open,
};
