import type { Part } from '../../storage/messages/types.js';
import { asArray, asObject, asText, type JsonObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { splitUserText } from '../origin.js';
import { addParts, derivedId, messagesOf, textOf, textOrEmpty, toolCall, toolResult } from './content.js';
import type { DocumentFormat, Sink } from './format.js';

const KNOWN_PARTS = new Set(
  'text reasoning tool step-start step-finish patch file agent subtask compaction snapshot retry'.split(' '),
);

function readMessage(message: JsonObject, line: number, isSubagent: boolean, sink: Sink): void {
  const info = asObject(message.info);
  const role = info.role === 'user' ? 'user' : 'assistant';
  const timestamp = readTime(asObject(info.time).created);
  const all = asArray(message.parts).map(asObject);
  const spoken = all.flatMap((part): Part[] => {
    const text = part.type === 'text' ? textOf(part.text) : '';
    if (part.synthetic || part.ignored || info.summary === true || (role === 'user' && isSubagent))
      return [{ origin: 'harness', text }];
    return role === 'user' ? splitUserText(text) : [{ origin: 'assistant', text }];
  });
  const id = asText(info.id) ?? derivedId(line, role, spoken);
  addParts(sink, { id, role, line, timestamp }, spoken);
  for (const [index, part] of all.entries()) {
    if (!KNOWN_PARTS.has(textOrEmpty(part.type))) sink.countUnknown(part.type);
    if (part.type !== 'tool') continue;
    const { input, output, error, metadata } = asObject(part.state);
    addParts(sink, { id: `${id}#call${index}`, role: 'assistant', line, timestamp }, [
      toolCall(part.tool, input, part.callID),
    ]);
    const failed = Boolean(error || asObject(metadata).exit);
    addParts(sink, { id: `${id}#result${index}`, role: 'tool', line, timestamp }, [
      toolResult(output ?? error, part.callID, failed),
    ]);
  }
}

/** What `opencode export` prints. */
export const opencode: DocumentFormat = {
  name: 'opencode',
  recognises: (document) => asText(asObject(asObject(document).info).id)?.startsWith('ses_') ?? false,
  read(document, sink, before) {
    const info = asObject(asObject(document).info);
    Object.assign(sink.facts, {
      agent: 'opencode',
      session: asText(info.id),
      parent: asText(info.parentID),
      cwd: asText(info.directory),
    });
    for (const [index, message] of messagesOf(document).entries())
      readMessage(asObject(message), before + index + 1, Boolean(info.parentID), sink);
  },
};
