import type { IncomingMessage, Origin, Skipped } from '../storage/messages/types.js';
import { redact } from '../text/redact.js';
import { asText } from '../util/json.js';
import { DreamdCalls } from './dreamd-calls.js';
import type { SessionFacts, Sink } from './formats/format.js';
import type { PostedMessage } from './identity.js';
import { Scratch } from './scratch.js';

/**
 * A batch is stored in one transaction, with one flush to disk and one new segment of the search index. So larger
 * batches are cheaper, but each must fit into a small heap, and other writes wait while it is stored.
 */
const BATCH_CHARS = 512 * 1024;
/** What a message takes in memory beside its text. */
const MESSAGE_CHARS = 200;
const MAX_UNKNOWN_TYPES = 50;
const MAX_REPORTED = 1000;

/** Holds the redacted messages of one post until all of it has been read, so that a refused post stores nothing. */
export class MessageBuffer implements Sink, Iterable<PostedMessage> {
  readonly facts: SessionFacts = {};
  readonly skipped: Skipped[] = [];
  skippedCount = 0;
  hasMessages = false;
  readonly unknown = new Map<string, number>();
  /** The secrets that the post names. They are not yet blanked where they appear without their name. */
  readonly secrets = new Set<string>();

  private readonly fullBatches: Scratch<PostedMessage[]>;
  private batch: PostedMessage[] = [];
  private batchChars = 0;
  private readonly dreamdCalls = new DreamdCalls();

  constructor(
    folder: string,
    private readonly hasNoPerson: boolean,
  ) {
    this.fullBatches = new Scratch(folder);
  }

  add(incoming: IncomingMessage): void {
    this.hasMessages = true;
    const { id, role, line, speaker, timestamp, copied = false, parents, rewinds, tools } = incoming;
    const origin = this.originOf(incoming);
    const text = redact(incoming.text, this.secrets);
    if (!/\S/.test(text)) {
      this.skip(line, 'all of the message is private');
      return;
    }
    const original = text === incoming.text ? undefined : incoming.text;
    // Field by field: with a spread, V8 gives each message a shape of its own, which slows all code that reads them.
    this.batch.push({
      id,
      role,
      origin,
      line,
      speaker: speaker && redact(speaker),
      timestamp,
      copied,
      parents,
      rewinds,
      tools,
      text,
      original,
    });
    this.batchChars += text.length + (original?.length ?? 0) + id.length + MESSAGE_CHARS;
    if (this.batchChars < BATCH_CHARS) return;
    this.fullBatches.push(this.batch, this.batchChars);
    this.batch = [];
    this.batchChars = 0;
  }

  skip(line: number, reason: string): void {
    if (this.skippedCount++ < MAX_REPORTED) this.skipped.push({ line, reason });
  }

  countUnknown(type: unknown): void {
    const isPlainName = /^[\w.$-]{1,40}$/.test(asText(type) ?? '');
    const name = isPlainName && this.unknown.size < MAX_UNKNOWN_TYPES ? String(type) : 'other';
    this.unknown.set(name, (this.unknown.get(name) ?? 0) + 1);
  }

  /** At least 1. The last batch may be empty. */
  get batchCount(): number {
    return this.fullBatches.length + 1;
  }

  /** Loads a batch, from the scratch file if need be. */
  batchAt(index: number): PostedMessage[] {
    return index < this.fullBatches.length ? this.fullBatches.at(index) : this.batch;
  }

  *[Symbol.iterator](): Iterator<PostedMessage> {
    for (const batch of this.fullBatches) yield* batch;
    yield* this.batch;
  }

  discard(): void {
    this.fullBatches.discard();
  }

  private originOf(message: IncomingMessage): Origin {
    if (message.origin === 'human' && this.hasNoPerson) return 'harness';
    // What dreamd itself answered to a tool call must not come back as a search hit, or outlive a forgotten note.
    if (message.origin === 'tool' && this.dreamdCalls.includes(message)) return 'harness';
    return message.origin;
  }
}
