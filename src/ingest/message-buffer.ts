import type { IncomingMessage, Origin, Skipped } from '../storage/message.js';
import { redact } from '../text/redact.js';
import { asText } from '../util/json.js';
import { callsIn } from './calls.js';
import type { SessionFacts, Sink } from './formats/format.js';
import type { PostedMessage } from './identity.js';
import { OWN_CONTEXT_OPENING } from './origin.js';
import { Scratch } from './scratch.js';

/** A batch is stored in one transaction, during which no request is answered. */
const BATCH_CHARS = 32 * 1024;
const BATCH_MESSAGES = 85;
/** What a message takes in memory beside its text. */
const MESSAGE_CHARS = 200;
/** A short post stores this many at once. A long one gives up that speed, so that the requests beside it wait less. */
const BATCHES_OF_SHORT_POST = 3;
const MAX_UNKNOWN_TYPES = 50;
const ASKS_DREAMD = /^\[call mcp_+dreamd|(?:^|[\s;&|"'])dreamd (?:search|context|list|why|log)\b/;
const MAX_REPORTED = 1000;

/** Holds the redacted messages of one post until all of it has been read, so that a refused post stores nothing. */
export class MessageBuffer implements Sink, Iterable<PostedMessage> {
  readonly facts: SessionFacts = {};
  readonly skipped: Skipped[] = [];
  skippedCount = 0;
  hasMessages = false;
  readonly unknown = new Map<string, number>();
  /** Those that the post names. They are not yet blanked where they stand alone. */
  readonly secrets = new Set<string>();

  private readonly full: Scratch<PostedMessage[]>;
  private batch: PostedMessage[] = [];
  private batchChars = 0;
  /** The calls that ask dreamd itself, and whether the last call did, for a format that has no ids. */
  private readonly ownCalls = new Set<string | undefined>();
  private lastCallIsOwn = false;

  constructor(
    folder: string,
    private readonly hasNoPerson: boolean,
  ) {
    this.full = new Scratch(folder);
  }

  get isLong(): boolean {
    return this.full.isLong;
  }

  add(incoming: IncomingMessage): void {
    this.hasMessages = true;
    const { line, speaker, copied = false } = incoming;
    const [origin, text] = [this.originOf(incoming), redact(incoming.text, this.secrets)];
    if (!/\S/.test(text)) {
      this.skip(line, 'all of the message is private');
      return;
    }
    const original = text === incoming.text ? undefined : incoming.text;
    this.batch.push({ ...incoming, origin, speaker: speaker && redact(speaker), copied, text, original });
    this.batchChars += text.length + (original?.length ?? 0) + incoming.id.length;
    if (this.batchChars < BATCH_CHARS && this.batch.length < BATCH_MESSAGES) return;
    this.full.push(this.batch, this.batchChars + this.batch.length * MESSAGE_CHARS);
    this.batch = [];
    this.batchChars = 0;
  }

  skip(line: number, reason: string): void {
    if (this.skippedCount++ < MAX_REPORTED) this.skipped.push({ line, reason });
  }

  countUnknown(type: unknown): void {
    const name =
      /^[\w.$-]{1,40}$/.test(asText(type) ?? '') && this.unknown.size < MAX_UNKNOWN_TYPES ? String(type) : 'other';
    this.unknown.set(name, (this.unknown.get(name) ?? 0) + 1);
  }

  /** A function for each batch, which loads it. A caller that waits between two then holds neither in memory. */
  batches(): (() => PostedMessage[])[] {
    const { full } = this;
    const step = this.isLong ? 1 : BATCHES_OF_SHORT_POST;
    const load = (at: number): PostedMessage[] =>
      at < full.length ? full.at(at) : at === full.length ? this.batch : [];
    return Array.from(
      { length: Math.ceil((full.length + 1) / step) },
      (_, nth) => () => Array.from({ length: step }, (_, offset) => load(nth * step + offset)).flat(),
    );
  }

  *[Symbol.iterator](): Iterator<PostedMessage> {
    for (const batch of this.full) yield* batch;
    yield* this.batch;
  }

  discard(): void {
    this.full.discard();
  }

  /** What dreamd itself answered to a tool call must not come back as a search hit, or outlive a forgotten note. */
  private originOf({ origin, text, tools = {} }: IncomingMessage): Origin {
    if (origin !== 'tool') return origin === 'human' && this.hasNoPerson ? 'harness' : origin;
    const { calls = [], results = [] } = tools;
    let isOwn: boolean;
    if (text.startsWith('[call ')) {
      const asks = text.includes('dreamd')
        ? callsIn(text).map((call) => ASKS_DREAMD.test(call.text.slice(0, 500)))
        : [];
      for (const [at, { id }] of calls.entries()) if (id && asks[at]) this.ownCalls.add(id);
      isOwn = asks.length > 0 && asks.every(Boolean);
      this.lastCallIsOwn = isOwn;
    } else if (results.some(({ call }) => call)) isOwn = results.some(({ call }) => this.ownCalls.has(call));
    else isOwn = this.lastCallIsOwn;
    isOwn ||= OWN_CONTEXT_OPENING.test(text.slice(0, 500));
    return isOwn ? 'harness' : origin;
  }
}
