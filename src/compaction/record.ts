import { Readable } from 'node:stream';
import { derivedId, partsOf } from '../ingest/formats/content.js';
import type { SessionFacts } from '../ingest/formats/format.js';
import { type IngestParts, ingest } from '../ingest/ingest.js';
import type { KnownSecrets } from '../ingest/known-secrets.js';
import { findMessage, findSession } from '../storage/sessions.js';
import { redact, redactSeen } from '../text/redact.js';
import { DreamdError } from '../util/errors.js';
import { yieldToEventLoop } from '../util/time.js';
import type { Item } from './align.js';
import { type Block, blocksOf, isCall, isResult, resultText } from './conversation.js';
import { isBridge, isThinkingOrStandIn } from './markers.js';
import { isOversize, type ToolResults } from './tool-results.js';

const MESSAGES_PER_SLICE = 50;

/** The secrets that a conversation has named, which may stand bare in a later call. They are held in memory only. */
export class Secrets {
  readonly seen = new Set<string>();
  private hasReadHistory = false;

  constructor(private readonly known: KnownSecrets) {}

  async learn(items: Item[]): Promise<void> {
    const unread = this.hasReadHistory ? items.filter((item) => item.unstored) : items;
    for (const [at, { message }] of unread.entries()) {
      for (const { text } of partsOf(message.role, message.content)) redact(text, this.seen);
      if (at % MESSAGES_PER_SLICE === MESSAGES_PER_SLICE - 1) await yieldToEventLoop();
    }
    this.hasReadHistory = true;
  }

  blank(text: string): string {
    return this.known.blank(redactSeen(text, this.seen));
  }

  redact(text: string): string {
    return this.blank(redact(text, this.seen));
  }
}

export interface Recording {
  facts: SessionFacts & { session: string };
  results: ToolResults;
  secrets: Secrets;
}

/** The blocks of a message that the transcript lacks, under an id that a second attempt would give them again. */
function unstoredPart({ db }: IngestParts, { facts, results }: Recording, item: Item) {
  const { role } = item.message;
  const idOf = (blocks: Block[]): string => derivedId(item.line + 1, role, partsOf(role, blocks));
  let content = blocksOf(item.message).filter(
    (block) => !isThinkingOrStandIn(block) && !(isResult(block) && results.isStandIn(block)) && !isBridge(block.text),
  );
  if (item.unstored === 'tools' && !findMessage(db, facts.session, idOf(content)))
    content = content.filter((block) => isCall(block) || isResult(block));
  return { id: idOf(content), role, content };
}

/** Stores the new messages as the session's transcript, and their large tool results as files. */
export async function record(
  parts: IngestParts,
  recording: Recording,
  items: Item[],
  signal: AbortSignal,
): Promise<void> {
  const { facts, results, secrets } = recording;
  const fresh = items.filter((item) => item.unstored);
  if (fresh.length === 0) return;
  await secrets.learn(items);
  signal.throwIfAborted();
  const messages = fresh.map((item) => unstoredPart(parts, recording, item));
  const body = Readable.from([Buffer.from(JSON.stringify(messages))]);
  try {
    await ingest(parts, body, facts, { format: 'anthropic', secrets: secrets.seen });
  } catch (error) {
    const hasNoText = error instanceof DreamdError && error.code === 'no_messages';
    if (!hasNoText || !findSession(parts.db, facts.session)) throw error;
  }
  for (const { id, content } of messages) {
    const large = content.filter(isResult).filter(isOversize);
    // What was erased with its session is not stored again, and gets no file either.
    if (large.length === 0 || !findMessage(parts.db, facts.session, id)) continue;
    for (const result of large) results.save(result.tool_use_id, secrets.redact(resultText(result)));
  }
}
