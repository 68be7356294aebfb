import { DreamdError } from '../util/errors.js';
import { asArray, asObject, asText, parseJson } from '../util/json.js';
import { yieldToEventLoop } from '../util/time.js';
import { isChatMessage } from './formats/chat.js';
import { messagesOf } from './formats/content.js';
import { dreamdFormat } from './formats/dreamd.js';
import type { DocumentFormat, LineFormat, Sink } from './formats/format.js';
import { DOCUMENT_FORMATS, FORMAT_NAMES, LINE_FORMATS } from './formats/index.js';
import { splitJson } from './split-json.js';

/** A transcript that is one JSON value, as copies of that value that each hold the next few of its messages. */
export type Slices = () => Iterable<unknown>;

const KNOWN_FORMATS = `Formats: ${FORMAT_NAMES.join(', ')}.`;

export function unknownFormat(wanted: string | undefined): DreamdError {
  const message = wanted ? `The body is not in the ${wanted} format.` : 'The body is in no known transcript format.';
  return new DreamdError('unknown_format', message, KNOWN_FORMATS);
}

export const inOneSlice =
  (document: unknown): Slices =>
  () => [isChatMessage(document) ? [document] : document];

/** The fields of the session may follow its messages, so a first pass over the text reads only those fields. */
export async function sliceDocument(text: Iterable<string>): Promise<{ slices: Slices; hasList: boolean }> {
  let frame: unknown;
  let hasList = false;
  for (const piece of splitJson(text)) {
    if ('frame' in piece) frame = parseJson(piece.frame, false);
    else hasList = true;
    await yieldToEventLoop();
  }
  if (!hasList) return { slices: inOneSlice(frame), hasList };
  function* slices(): Iterable<unknown> {
    for (const piece of splitJson(text)) {
      if ('frame' in piece) return;
      const messages = parseJson(`[${piece.messages}]`, false);
      yield Array.isArray(frame) ? messages : { ...asObject(frame), messages };
    }
  }
  return { slices, hasList };
}

async function detect(slices: Slices) {
  const lineFormats = new Set<LineFormat>();
  const documentFormats = new Set<DocumentFormat>();
  let isOwn = true;
  let named: string | undefined;
  for (const slice of slices()) {
    named = asText(asObject(slice).format);
    // The records of a JSON Lines file, which some tools gather into an array.
    for (const format of LINE_FORMATS)
      if (asArray(slice).some((record) => format.recognises(asObject(record)))) lineFormats.add(format);
    for (const format of DOCUMENT_FORMATS) if (format.recognises(slice)) documentFormats.add(format);
    isOwn &&= dreamdFormat.recognises(slice);
    await yieldToEventLoop();
  }
  return {
    namedInBody: named,
    lineFormats: LINE_FORMATS.filter((format) => lineFormats.has(format)),
    // One message shows any other format, but one foreign message rules out dreamd's own.
    detected: DOCUMENT_FORMATS.find((format) => (format === dreamdFormat ? isOwn : documentFormats.has(format))),
  };
}

/** Hands the messages to `sink`, and returns the name of their format. */
export async function readDocument(slices: Slices, wanted: string | undefined, sink: Sink): Promise<string> {
  const { lineFormats, detected, namedInBody } = await detect(slices);
  const named = wanted ?? namedInBody;
  if (named && !FORMAT_NAMES.includes(named))
    throw new DreamdError('unknown_format', `format: "${named}" is not known.`, KNOWN_FORMATS);
  const lineFormat = lineFormats.find(({ name }) => named === undefined || name === named);
  const format = named ? detected && DOCUMENT_FORMATS.find(({ name }) => name === named) : detected;
  const name = lineFormat?.name ?? format?.name;
  if (!name) throw unknownFormat(named);
  const reader = lineFormat?.open(sink);
  let before = 0;
  for (const slice of slices()) {
    if (!reader) format?.read(slice, sink, before);
    else for (const [index, record] of asArray(slice).entries()) reader.read(asObject(record), before + index + 1);
    before += messagesOf(slice).length;
    await yieldToEventLoop();
  }
  reader?.end?.();
  return name;
}
