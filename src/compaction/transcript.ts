import { Readable } from 'node:stream';
import { derivedId, partsOf } from '../ingest/formats/content.js';
import type { SessionFacts } from '../ingest/formats/format.js';
import { type IngestDependencies, ingest } from '../ingest/ingest.js';
import { findMessage } from '../storage/messages/messages.js';
import { findSession } from '../storage/sessions/sessions.js';
import { DreamdError } from '../util/errors.js';
import type { TrackedMessage } from './align.js';
import { type Block, blocksOf, isToolCall, isToolResult, resultText } from './conversation.js';
import { isFiller, isThinkingOrPlaceholder } from './markers.js';
import type { SessionSecrets } from './secrets.js';
import { isOversize, type ToolResults } from './tool-results.js';

export interface TranscriptTarget {
  facts: SessionFacts & { session: string };
  results: ToolResults;
  secrets: SessionSecrets;
}

/** The blocks of a message that the transcript lacks, with an id that is the same on a retry. */
function unstoredPart({ db }: IngestDependencies, { facts, results }: TranscriptTarget, source: TrackedMessage) {
  const { role } = source.message;
  const idOf = (blocks: Block[]): string => derivedId(source.id + 1, role, partsOf(role, blocks));
  let content = blocksOf(source.message).filter(
    (block) =>
      !isThinkingOrPlaceholder(block) &&
      !(isToolResult(block) && results.isPlaceholder(block)) &&
      !isFiller(block.text),
  );
  if (source.unstored === 'tools' && !findMessage(db, facts.session, idOf(content)))
    content = content.filter((block) => isToolCall(block) || isToolResult(block));
  return { id: idOf(content), role, content };
}

/** Stores the new messages as the session's transcript, and their large tool results as files. */
export async function storeTranscript(
  dependencies: IngestDependencies,
  target: TranscriptTarget,
  tracked: TrackedMessage[],
  signal: AbortSignal,
): Promise<void> {
  const { facts, results, secrets } = target;
  const unstored = tracked.filter((source) => source.unstored);
  if (unstored.length === 0) return;
  await secrets.scan(tracked);
  signal.throwIfAborted();
  const messages = unstored.map((source) => unstoredPart(dependencies, target, source));
  const body = Readable.from([Buffer.from(JSON.stringify(messages))]);
  try {
    await ingest(dependencies, body, facts, { format: 'anthropic', secrets: secrets.seen });
  } catch (error) {
    const hasNoText = error instanceof DreamdError && error.code === 'no_messages';
    if (!hasNoText || !findSession(dependencies.db, facts.session)) throw error;
  }
  for (const { id, content } of messages) {
    const large = content.filter(isToolResult).filter(isOversize);
    // What was erased with its session is not stored again, and gets no file either.
    if (large.length === 0 || !findMessage(dependencies.db, facts.session, id)) continue;
    for (const result of large) results.save(result.tool_use_id, secrets.redact(resultText(result)));
  }
}
