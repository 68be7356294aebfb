import { DreamdError } from '../base/errors.js';
import { asArray, asObject, asText, isObject, type JsonObject, parseJson } from '../base/json.js';
import { breathe } from '../base/time.js';
import { type Bytes, readLines } from './decode.js';
import { isChatMessage } from './formats/chat.js';
import type { RecordReader, Sink } from './formats/format.js';
import { DOCUMENT_FORMATS, FORMAT_NAMES, LINE_FORMATS, TEXT_FORMATS } from './formats/index.js';

const KNOWN_FORMATS = `Formats: ${FORMAT_NAMES.join(', ')}.`;

const MAX_HELD_LINES = 2_000_000;

const tooManyLines = (): DreamdError =>
  new DreamdError(
    'too_large',
    `The transcript is over the limit of ${MAX_HELD_LINES.toLocaleString('en-US')} lines for one JSON value or text.`,
    'Post it as JSON Lines, or in parts.',
  );

/** The record on a line, or why there is none. */
function recordOn(line: string): JsonObject | string {
  const text = line.trim();
  if (!text.startsWith('{')) return 'not a JSON object';
  if (!text.endsWith('}')) return 'cut-off JSON';
  try {
    return asObject(parseJson(text));
  } catch (error) {
    if (error instanceof DreamdError) return error.code === 'too_deep' ? error.message : 'broken JSON';
    throw error;
  }
}

function unknownFormat(wanted: string | undefined): DreamdError {
  const message = wanted ? `The body is not in the ${wanted} format.` : 'The body is in no known transcript format.';
  return new DreamdError('unknown_format', message, KNOWN_FORMATS);
}

function parseDocument(lines: string[], wanted: string | undefined, sink: Sink): unknown {
  const text = lines.join('\n').trim();
  if (!text) throw new DreamdError('empty_body', 'The body is empty.', 'Post a transcript file, or {messages: [...]}.');
  try {
    if (/^[[{]/.test(text)) {
      const document = parseJson(text);
      return isChatMessage(document) ? [document] : document;
    }
  } catch (error) {
    if (!(error instanceof DreamdError) || error.code !== 'invalid_json') throw error;
    const records = /^\{.*\}\s*\n/.test(text) ? lines.map(recordOn) : [];
    if (records.length === 0) throw error;
    // A chat log with one message a line.
    if (!records.some(isChatMessage)) throw unknownFormat(wanted);
    for (const [index, record] of records.entries()) {
      if (typeof record === 'string' && lines[index]?.trim()) sink.skip(index + 1, record);
    }
    return records.filter(isObject);
  }
  throw unknownFormat(wanted);
}

function readDocument(document: unknown, wanted: string | undefined, sink: Sink): string {
  const named = wanted ?? asText(asObject(document).format);
  if (named && !FORMAT_NAMES.includes(named)) {
    throw new DreamdError('unknown_format', `format: "${named}" is not known.`, KNOWN_FORMATS);
  }
  // The records of a JSON Lines file, which some tools gather into an array.
  const records = asArray(document).map(asObject);
  const gathered = LINE_FORMATS.find(({ name, recognises }) => name === (named ?? name) && records.some(recognises));
  if (gathered) {
    const reader = gathered.open(sink);
    for (const [index, record] of records.entries()) reader.read(record, index + 1);
    reader.end?.();
    return gathered.name;
  }
  const detected = DOCUMENT_FORMATS.find((format) => format.recognises(document));
  const format = named ? DOCUMENT_FORMATS.find(({ name }) => name === named) : detected;
  if (!format || !detected) throw unknownFormat(named);
  format.read(document, sink);
  return format.name;
}

function readText(held: string[], wanted: string | undefined, sink: Sink): string | undefined {
  const lines = held.map((line) => (line.endsWith('\r') ? line.slice(0, -1) : line));
  const format = TEXT_FORMATS.find(({ name, recognises }) => name === (wanted ?? name) && recognises(lines));
  format?.read(lines, sink);
  return format?.name;
}

export interface ParseOptions {
  /** The format that the caller names. */
  format?: string | undefined;
  /** The body carries on a file that is known to be in this format. */
  resumes?: string | undefined;
  /** The body is a file on this machine, which may be of any size unless it is compressed. */
  isLocal?: boolean;
}

/**
 * Detects the format from the content and hands the messages to `sink`. Returns the format's name.
 * Lines are held only until one of them shows a format of JSON Lines; a single JSON value is read whole.
 */
export async function parseTranscript(
  body: Bytes,
  { format: wanted, resumes, isLocal }: ParseOptions,
  sink: Sink,
): Promise<string> {
  const candidates = LINE_FORMATS.filter(({ name }) => !wanted || name === wanted);
  let held: string[] = [];
  const resumed = LINE_FORMATS.find(({ name }) => name === resumes);
  let stream = resumed && { name: resumed.name, reader: resumed.open(sink) };
  let lineNumber = 0;

  const feed = (reader: RecordReader, line: string): void => {
    lineNumber++;
    if (!/\S/.test(line)) return;
    const record = recordOn(line);
    if (typeof record === 'string') sink.skip(lineNumber, record);
    else reader.read(record, lineNumber);
  };

  for await (const lines of readLines(body, isLocal)) {
    for (const line of lines) {
      if (stream) {
        feed(stream.reader, line);
        continue;
      }
      if (held.push(line) > MAX_HELD_LINES) throw tooManyLines();
      const record = recordOn(line);
      const format =
        isObject(record) && !('messages' in record) && candidates.find(({ recognises }) => recognises(record));
      if (!format) continue;
      stream = { name: format.name, reader: format.open(sink) };
      for (const earlier of held) feed(stream.reader, earlier);
      held = [];
    }
    await breathe();
  }
  if (!stream) return readText(held, wanted, sink) ?? readDocument(parseDocument(held, wanted, sink), wanted, sink);
  stream.reader.end?.();
  return stream.name;
}
