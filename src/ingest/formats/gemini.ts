import type { Part } from '../../storage/messages/types.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../../util/json.js';
import { latest, readTime } from '../../util/time.js';
import { splitUserText, withoutHuman } from '../origin.js';
import { addAnswers } from './answers.js';
import { addParts, derivedId, parseIfJsonObject, textOf, textOrEmpty, toolCall, toolResult } from './content.js';
import type { DocumentFormat, LineFormat, RecordReader, Sink } from './format.js';
import { addRewind } from './rewinds.js';

const FILES_START = '--- Content from referenced files ---';
const FILES_END = '--- End of content ---';
const NOTICES = new Set(['info', 'warning', 'error']);

const isHeader = (value: unknown): value is JsonObject =>
  isObject(value) && 'sessionId' in value && 'projectHash' in value;

/** The text parts of a message. Calls and their results stand in `toolCalls` too, and are read from there. */
const textsOf = (content: unknown): string[] =>
  (Array.isArray(content) ? content : [content]).flatMap((part) =>
    asObject(part).thought ? [] : (asText(part) ?? asText(asObject(part).text) ?? []),
  );

function userParts(content: unknown): Part[] {
  const text = textsOf(content).join('\n');
  const start = text.indexOf(FILES_START);
  const end = text.lastIndexOf(FILES_END);
  if (start === -1) return textsOf(content).flatMap(splitUserText);
  const after = end > start ? end + FILES_END.length : text.length;
  return [
    ...splitUserText(text.slice(0, start).trim()),
    { origin: 'harness', text: text.slice(start, after) },
    ...splitUserText(text.slice(after)),
  ];
}

function resultOf(call: JsonObject): string {
  const responses = asArray(call.result).map((part) => asObject(asObject(part).functionResponse).response ?? part);
  return textOf(responses.map((response) => asObject(response).output ?? asObject(response).error ?? response));
}

/** Patches change what the model sees next, not what was said, so they are passed over. */
function open(sink: Sink, before = 0): RecordReader {
  let isSubagent = false;
  let lastTime: string | undefined;
  sink.facts.agent = 'gemini';

  function readMessage(message: JsonObject, line: number): void {
    const timestamp = readTime(message.timestamp);
    lastTime = latest([lastTime ?? '', timestamp ?? '']) || undefined;
    if (message.type === 'user') {
      const parts = userParts(message.content);
      const id = asText(message.id) ?? derivedId(timestamp ?? line, 'user', parts);
      addParts(sink, { id, role: 'user', line, timestamp }, isSubagent ? withoutHuman(parts) : parts);
    } else if (message.type === 'gemini') {
      const parts: Part[] = [{ origin: 'assistant', text: textsOf(message.content).join('') }];
      const id = asText(message.id) ?? derivedId(timestamp ?? line, 'assistant', parts);
      addParts(sink, { id, role: 'assistant', line, timestamp }, parts);
      // A message is written again as its calls progress, so each call has ids of its own.
      for (const [index, call] of asArray(message.toolCalls).map(asObject).entries()) {
        addParts(sink, { id: `${id}#call${index}`, role: 'assistant', line, timestamp }, [
          toolCall(call.name, call.args, call.id),
        ]);
        const result = { id: `${id}#result${index}`, line, timestamp };
        const output = resultOf(call);
        addParts(sink, { ...result, role: 'tool' }, [toolResult(output, call.id, call.status === 'error')]);
        if (call.name !== 'ask_user' || isSubagent) continue;
        const answers = asObject(asObject(parseIfJsonObject(output)).answers);
        addAnswers(sink, result, asObject(call.args).questions, (_, at) => [answers[at]]);
      }
    } else if (!NOTICES.has(textOrEmpty(message.type))) sink.countUnknown(message.type);
  }

  return {
    read(record, line) {
      const message = asText(record.$rewindTo);
      if (message) addRewind(sink, { id: `${message}#rewind`, line, timestamp: lastTime }, { message });
      else if (isHeader(record)) {
        sink.facts.session = asText(record.sessionId);
        sink.facts.cwdHash = asText(record.projectHash);
        isSubagent = record.kind === 'subagent';
      } else if (!Object.keys(record).some((key) => key.startsWith('$'))) readMessage(record, line);
      const listed = asArray(record.messages ?? asObject(record.$set).messages);
      for (const [index, message] of listed.entries())
        readMessage(asObject(message), record.messages ? before + index + 1 : line);
    },
  };
}

export const geminiLines: LineFormat = { name: 'gemini', recognises: isHeader, open };

export const geminiDocument: DocumentFormat = {
  name: 'gemini',
  recognises: isHeader,
  read: (document, sink, before) => open(sink, before).read(asObject(document), 1),
};
