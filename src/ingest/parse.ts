import { tmpdir } from 'node:os';
import PQueue from 'p-queue';
import { DreamdError } from '../util/errors.js';
import { asObject, isObject, type JsonObject, parseJson } from '../util/json.js';
import { LIMITS, tooLargeForHeap } from '../util/limits.js';
import { pacer } from '../util/pace.js';
import { yieldToEventLoop } from '../util/time.js';
import { type Bytes, decodeText } from './decode.js';
import { inOneSlice, readDocument, type Slices, sliceDocument, unknownFormat } from './document.js';
import { isChatMessage } from './formats/chat.js';
import type { LineFormat, RecordReader, Sink, TextFormat } from './formats/format.js';
import { LINE_FORMATS, TEXT_FORMATS } from './formats/index.js';
import { type Line, LineSplitter, linesOf, TOO_LONG } from './lines.js';
import { Scratch } from './scratch.js';

const MAX_HELD_LINES = 2_000_000;
/** A longer line may be a whole transcript on one line, which is not parsed just to see its format. */
const GLANCE_BYTES = 6 * 2 ** 20;
const SLICE_CHARS = 256 * 1024;

const tooManyLines = (limit: number): DreamdError =>
  new DreamdError(
    'too_large',
    `The transcript is over the limit of ${limit.toLocaleString('en-US')} lines for one JSON value or text.`,
    'Post it as JSON Lines, or in parts.',
  );

const lineTooLong = (): DreamdError => tooLargeForHeap('One line', LIMITS.recordBytes);

/** The record on a line, or why there is none. */
function recordOn(line: Line): JsonObject | string {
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
    const pace = pacer();
    for (const chunk of chunks) {
      this.write(chunk);
      await pace();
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
    const record = recordOn(line);
    if (typeof record === 'string') this.sink.skip(this.lineNumber, record);
    else this.reader.read(record, this.lineNumber);
  }
}

/** What the lines of a body show of its format. */
class Detection {
  lineFormat: LineFormat | undefined;
  textFormat: TextFormat | undefined;
  hasChatMessage = false;
  hasLongLine = false;
  /** Whether the first line that is not blank is an object of its own. */
  opensWithRecord: boolean | undefined;
  lines = 0;

  constructor(private readonly wanted: string | undefined) {}

  see(line: Line): void {
    if (this.lineFormat) return;
    if (++this.lines > MAX_HELD_LINES) throw tooManyLines(MAX_HELD_LINES);
    if (line === TOO_LONG) this.hasLongLine = true;
    if (line === TOO_LONG || isBlank(line)) return;
    const isWanted = ({ name }: { name: string }): boolean => name === (this.wanted ?? name);
    const record = recordOn(line);
    this.opensWithRecord ??= /^\{.*\}$/.test(line.trim());
    this.hasChatMessage ||= isChatMessage(record);
    this.textFormat ??= TEXT_FORMATS.find((format) => isWanted(format) && format.recognises([line]));
    if (isObject(record) && !('messages' in record))
      this.lineFormat = LINE_FORMATS.find((format) => isWanted(format) && format.recognises(record));
  }
}

/** A format that is not JSON is read whole. */
function readText(held: Scratch<string>, format: TextFormat, lineCount: number, sink: Sink): string {
  let bytes = 0;
  for (const chunk of held) bytes += Buffer.byteLength(chunk);
  if (bytes > LIMITS.recordBytes)
    throw tooLargeForHeap(`A transcript in the ${format.name} format`, LIMITS.recordBytes);
  if (lineCount > LIMITS.jsonValues) throw tooManyLines(LIMITS.jsonValues);
  format.read(
    Array.from(linesOf(held, bytes), (line) => String(line).replace(/\r$/, '')),
    sink,
  );
  return format.name;
}

/** A chat log with one message a line. Its broken lines are reported the first time through. */
function chatLog(held: Scratch<string>, sink: Sink): Slices {
  let passes = 0;
  return function* () {
    const isFirst = passes++ === 0;
    let [records, chars, lineNumber]: [JsonObject[], number, number] = [[], 0, 0];
    for (const line of linesOf(held, LIMITS.recordBytes)) {
      lineNumber++;
      const record = recordOn(line);
      if (typeof record !== 'string') records.push(record);
      else if (isFirst && !isBlank(line)) sink.skip(lineNumber, record);
      chars += String(line).length;
      if (chars < SLICE_CHARS) continue;
      yield records;
      [records, chars] = [[], 0];
    }
    yield records;
  };
}

function firstCharacter(held: Scratch<string>): string | undefined {
  for (const chunk of held) if (chunk.trim()) return chunk.trim()[0];
  return undefined;
}

/** The body as one JSON value, or the reason why it is none. */
async function valueIn(held: Scratch<string>): Promise<{ slices: Slices; hasList?: boolean } | DreamdError> {
  try {
    return held.isLong ? await sliceDocument(held) : { slices: inOneSlice(parseJson([...held].join('').trim())) };
  } catch (error) {
    if (error instanceof DreamdError) return error;
    throw error;
  }
}

/** Reads a body in which no line of the usual length was a record of a known format. */
async function readHeld(
  held: Scratch<string>,
  glance: Detection,
  wanted: string | undefined,
  sink: Sink,
): Promise<string> {
  if (glance.textFormat) return readText(held, glance.textFormat, glance.lines, sink);
  const first = firstCharacter(held);
  if (!first)
    throw new DreamdError('empty_body', 'The body is empty.', 'Post a transcript file, or {messages: [...]}.');
  const value = first === '[' || first === '{' ? await valueIn(held) : unknownFormat(wanted);
  const isValue = !(value instanceof DreamdError);
  if (isValue && (value.hasList || !glance.hasLongLine)) return readDocument(value.slices, wanted, sink);

  let found = glance;
  if (glance.hasLongLine) {
    found = new Detection(wanted);
    for (const line of linesOf(held, LIMITS.recordBytes)) found.see(line);
  }
  if (found.lineFormat) return (await new RecordStream(found.lineFormat, sink).writeAll(held)).end();
  if (isValue) return readDocument(value.slices, wanted, sink);
  if (value.code !== 'invalid_json' || !found.opensWithRecord || found.lines < 2) throw value;
  if (!found.hasChatMessage) throw unknownFormat(wanted);
  return readDocument(chatLog(held, sink), wanted, sink);
}

/** One long body at a time, since each may have a large piece of itself in memory. */
const longBodies = new PQueue({ concurrency: 1 });

export interface ParseOptions {
  /** The format that the caller names. */
  format?: string | undefined;
  /** The body carries on a file that is known to be in this format. */
  resumes?: string | undefined;
  /** The body is a file on this machine, which may be of any size unless it is compressed. */
  isLocal?: boolean;
  tempFolder?: string;
}

/**
 * Detects the format from the content and hands the messages to `sink`. Returns the format's name.
 * The text is held only until one of its lines shows a format of JSON Lines, and never all of it in memory.
 */
export async function parseTranscript(
  body: Bytes,
  { format: wanted, resumes, isLocal, tempFolder = tmpdir() }: ParseOptions,
  sink: Sink,
): Promise<string> {
  const resumed = LINE_FORMATS.find(({ name }) => name === resumes);
  let stream = resumed && new RecordStream(resumed, sink);
  const held = new Scratch<string>(tempFolder);
  const [glance, lines] = [new Detection(wanted), new LineSplitter(Math.min(GLANCE_BYTES, LIMITS.recordBytes))];
  try {
    for await (const chunk of decodeText(body, isLocal)) {
      if (stream) stream.write(chunk);
      else {
        held.push(chunk, chunk.length);
        for (const line of lines.write(chunk)) glance.see(line);
        if (glance.lineFormat) stream = await new RecordStream(glance.lineFormat, sink).writeAll(held);
      }
      await yieldToEventLoop();
    }
    if (stream) return stream.end();
    glance.see(lines.end());
    if (glance.lineFormat) return (await new RecordStream(glance.lineFormat, sink).writeAll(held)).end();
    const read = (): Promise<string> => readHeld(held, glance, wanted, sink);
    return await (held.isLong ? longBodies.add(read) : read());
  } finally {
    held.discard();
  }
}
