import { tmpdir } from 'node:os';
import PQueue from 'p-queue';
import { DreamdError } from '../util/errors.js';
import { asObject, isObject, type JsonObject, parseJson } from '../util/json.js';
import { LIMITS, tooLargeForHeap } from '../util/limits.js';
import { yieldToEventLoop } from '../util/time.js';
import { type Bytes, decodeText } from './decode.js';
import { inOneSlice, readDocument, type Slices, sliceDocument, unknownFormat } from './document.js';
import { isChatMessage } from './formats/chat.js';
import type { LineFormat, RecordReader, Sink, TextFormat } from './formats/format.js';
import { LINE_FORMATS, TEXT_FORMATS } from './formats/index.js';
import { type Line, LineSplitter, linesOf, TOO_LONG } from './lines.js';
import { Scratch } from './scratch.js';

const MAX_BUFFERED_LINES = 2_000_000;
/** A longer line may be a whole transcript on one line, which is not parsed just to detect its format. */
const DETECTION_LINE_BYTES = 6 * 2 ** 20;
const SLICE_CHARS = 256 * 1024;

const tooManyLines = (limit: number): DreamdError =>
  new DreamdError(
    'too_large',
    `The transcript is over the limit of ${limit.toLocaleString('en-US')} lines for one JSON value or text.`,
    'Post it as JSON Lines, or in parts.',
  );

const lineTooLong = (): DreamdError => tooLargeForHeap('One line', LIMITS.recordBytes);

/** The record on a line, or why there is none. */
function parseRecord(line: Line): JsonObject | string {
  if (line === TOO_LONG) return lineTooLong().message;
  const text = line.trim();
  if (!text.startsWith('{')) return 'not a JSON object';
  if (!text.endsWith('}')) return 'cut-off JSON';
  try {
    return asObject(parseJson(text));
  } catch (error) {
    if (error instanceof DreamdError) return error.code === 'invalid_json' ? 'broken JSON' : error.message;
    throw error;
  }
}

const isBlank = (line: Line): boolean => line !== TOO_LONG && !/\S/.test(line);

/** Reads JSON Lines as they arrive. */
class RecordStream {
  private readonly lines = new LineSplitter(LIMITS.recordBytes);
  private readonly reader: RecordReader;
  private lineNumber = 0;

  constructor(
    private readonly format: LineFormat,
    private readonly sink: Sink,
  ) {
    this.reader = format.open(sink);
  }

  write(chunk: string): void {
    for (const line of this.lines.write(chunk)) this.read(line);
  }

  async writeAll(chunks: Iterable<string>): Promise<this> {
    for (const chunk of chunks) {
      this.write(chunk);
      await yieldToEventLoop();
    }
    return this;
  }

  /** Returns the name of the format. */
  end(): string {
    this.read(this.lines.end());
    this.reader.end?.();
    return this.format.name;
  }

  private read(line: Line): void {
    this.lineNumber++;
    if (isBlank(line)) return;
    const record = parseRecord(line);
    if (typeof record === 'string') this.sink.skip(this.lineNumber, record);
    else this.reader.read(record, this.lineNumber);
  }
}

/** What the lines of a body show of its format. */
class FormatDetection {
  lineFormat: LineFormat | undefined;
  textFormat: TextFormat | undefined;
  hasChatMessage = false;
  hasLongLine = false;
  /** Whether the first line that is not blank is an object of its own. */
  opensWithRecord: boolean | undefined;
  lines = 0;

  constructor(private readonly wanted: string | undefined) {}

  inspect(line: Line): void {
    if (this.lineFormat) return;
    if (++this.lines > MAX_BUFFERED_LINES) throw tooManyLines(MAX_BUFFERED_LINES);
    if (line === TOO_LONG) this.hasLongLine = true;
    if (line === TOO_LONG || isBlank(line)) return;
    const isWanted = ({ name }: { name: string }): boolean => this.wanted === undefined || name === this.wanted;
    const record = parseRecord(line);
    this.opensWithRecord ??= /^\{.*\}$/.test(line.trim());
    this.hasChatMessage ||= isChatMessage(record);
    this.textFormat ??= TEXT_FORMATS.find((format) => isWanted(format) && format.recognises([line]));
    if (isObject(record) && !('messages' in record))
      this.lineFormat = LINE_FORMATS.find((format) => isWanted(format) && format.recognises(record));
  }
}

/** A format that is not JSON is read whole. */
function readText(text: Scratch<string>, format: TextFormat, lineCount: number, sink: Sink): string {
  let bytes = 0;
  for (const chunk of text) bytes += Buffer.byteLength(chunk);
  if (bytes > LIMITS.recordBytes)
    throw tooLargeForHeap(`A transcript in the ${format.name} format`, LIMITS.recordBytes);
  if (lineCount > LIMITS.jsonValues) throw tooManyLines(LIMITS.jsonValues);
  format.read(
    Array.from(linesOf(text, bytes), (line) => String(line).replace(/\r$/, '')),
    sink,
  );
  return format.name;
}

/** A chat log with one message a line. It is read twice, and its broken lines are reported only the first time. */
function chatLog(text: Scratch<string>, sink: Sink): Slices {
  let passes = 0;
  return function* () {
    const isFirst = passes++ === 0;
    let records: JsonObject[] = [];
    let chars = 0;
    let lineNumber = 0;
    for (const line of linesOf(text, LIMITS.recordBytes)) {
      lineNumber++;
      const record = parseRecord(line);
      if (typeof record !== 'string') records.push(record);
      else if (isFirst && !isBlank(line)) sink.skip(lineNumber, record);
      chars += String(line).length;
      if (chars < SLICE_CHARS) continue;
      yield records;
      records = [];
      chars = 0;
    }
    yield records;
  };
}

function firstCharacter(text: Scratch<string>): string | undefined {
  for (const chunk of text) if (chunk.trim()) return chunk.trim()[0];
  return undefined;
}

/** The body as one JSON value, or the reason why it is none. */
async function parseAsOneValue(text: Scratch<string>): Promise<{ slices: Slices; hasList?: boolean } | DreamdError> {
  try {
    return text.isLong ? await sliceDocument(text) : { slices: inOneSlice(parseJson([...text].join('').trim())) };
  } catch (error) {
    if (error instanceof DreamdError) return error;
    throw error;
  }
}

/** Reads a body in which no line of the usual length was a record of a known format. */
async function readBuffered(
  text: Scratch<string>,
  detection: FormatDetection,
  wanted: string | undefined,
  sink: Sink,
): Promise<string> {
  if (detection.textFormat) return readText(text, detection.textFormat, detection.lines, sink);
  const first = firstCharacter(text);
  if (!first)
    throw new DreamdError('empty_body', 'The body is empty.', 'Post a transcript file, or {messages: [...]}.');
  const value = first === '[' || first === '{' ? await parseAsOneValue(text) : unknownFormat(wanted);
  const isValue = !(value instanceof DreamdError);
  if (isValue && (value.hasList || !detection.hasLongLine)) return readDocument(value.slices, wanted, sink);

  // Detection passed over the long lines, and one of them may show the format.
  let found = detection;
  if (detection.hasLongLine) {
    found = new FormatDetection(wanted);
    for (const line of linesOf(text, LIMITS.recordBytes)) found.inspect(line);
  }
  if (found.lineFormat) return (await new RecordStream(found.lineFormat, sink).writeAll(text)).end();
  if (isValue) return readDocument(value.slices, wanted, sink);
  const looksLikeJsonLines = value.code === 'invalid_json' && found.opensWithRecord && found.lines >= 2;
  if (!looksLikeJsonLines) throw value;
  if (!found.hasChatMessage) throw unknownFormat(wanted);
  return readDocument(chatLog(text, sink), wanted, sink);
}

/** One long body at a time, since each may have a large piece of itself in memory. */
const longBodies = new PQueue({ concurrency: 1 });

export interface ParseOptions {
  /** The format that the caller names. */
  format?: string | undefined;
  /** The body continues a file that is known to be in this format. */
  resumes?: string | undefined;
  /** The body is a file on this machine, which may be of any size unless it is compressed. */
  isLocal?: boolean;
  tempFolder?: string;
  /** Is told how much text has been read so far, before each chunk is parsed. */
  onProgress?(charsRead: number): void;
}

/**
 * Detects the format from the content and hands the messages to `sink`. Returns the format's name.
 * The text is buffered only until one of its lines shows a format of JSON Lines, and never all of it in memory.
 */
export async function parseTranscript(
  body: Bytes,
  { format: wanted, resumes, isLocal, tempFolder = tmpdir(), onProgress }: ParseOptions,
  sink: Sink,
): Promise<string> {
  const resumed = LINE_FORMATS.find(({ name }) => name === resumes);
  let stream = resumed && new RecordStream(resumed, sink);
  const text = new Scratch<string>(tempFolder);
  const detection = new FormatDetection(wanted);
  const lines = new LineSplitter(Math.min(DETECTION_LINE_BYTES, LIMITS.recordBytes));
  let charsRead = 0;
  try {
    for await (const chunk of decodeText(body, isLocal)) {
      charsRead += chunk.length;
      onProgress?.(charsRead);
      if (stream) stream.write(chunk);
      else {
        text.push(chunk, chunk.length);
        for (const line of lines.write(chunk)) detection.inspect(line);
        if (detection.lineFormat) stream = await new RecordStream(detection.lineFormat, sink).writeAll(text);
      }
      await yieldToEventLoop();
    }
    if (stream) return stream.end();
    detection.inspect(lines.end());
    if (detection.lineFormat) return (await new RecordStream(detection.lineFormat, sink).writeAll(text)).end();
    const read = (): Promise<string> => readBuffered(text, detection, wanted, sink);
    return await (text.isLong ? longBodies.add(read) : read());
  } finally {
    text.discard();
  }
}
