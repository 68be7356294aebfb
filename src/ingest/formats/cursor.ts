import type { Part } from '../../storage/messages/types.js';
import { asArray, asObject, isObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { splitUserText } from '../origin.js';
import { addParts, derivedId, partsOf, textOf } from './content.js';
import type { LineFormat, RecordReader, Sink } from './format.js';

const OPENING = '<user_query>';
const CLOSING = '</user_query>';
const FILLER = /(?:^|(?<!\n)\n+)\[REDACTED\]\s*$/;

/** Attached files, rules and skills surround the tag, and may contain it themselves. So the last one counts. */
function userParts(text: string): Part[] {
  const end = text.lastIndexOf(CLOSING);
  const lineBreak = text.lastIndexOf(`\n${OPENING}`, end);
  const start = lineBreak === -1 ? text.indexOf(OPENING) : lineBreak + 1;
  if (start === -1 || end < start) return splitUserText(text);
  const around = text.slice(0, start) + text.slice(end + CLOSING.length);
  return [{ origin: 'harness', text: around.trim() }, ...splitUserText(text.slice(start + OPENING.length, end).trim())];
}

/** Such as "Monday, Aug 24, 2026, 3:01 PM (UTC-5)". */
function timeIn(text: string): string | undefined {
  const match = /<timestamp>\w+, (\w+ \d+, \d{4}), ([\d:]+ [AP]M) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)/.exec(text);
  if (!match) return undefined;
  const [, day, time, sign = '+', hours = '0', minutes = '00'] = match;
  return readTime(Date.parse(`${day} ${time} GMT${sign}${hours.padStart(2, '0')}${minutes}`));
}

function open(sink: Sink): RecordReader {
  let position = 0;
  let timestamp: string | undefined;
  sink.facts.agent = 'cursor';
  return {
    read(record, line) {
      const { content } = asObject(record.message);
      if (record.role === 'user' || record.role === 'assistant') {
        if (record.role === 'user') timestamp = timeIn(textOf(content)) ?? timestamp;
        const parts =
          record.role === 'user'
            ? userParts(textOf(content))
            : partsOf('assistant', content).map((part) => ({ ...part, text: part.text.replace(FILLER, '') }));
        addParts(sink, { id: derivedId(++position, record.role, parts), role: record.role, line, timestamp }, parts);
      } else if (record.type !== 'turn_ended') sink.countUnknown(record.type ?? record.role);
    },
  };
}

export const cursor: LineFormat = {
  name: 'cursor',
  recognises: (record) =>
    'role' in record && !('uuid' in record) && isObject(record.message) && asArray(record.message.content).length > 0,
  open,
};
