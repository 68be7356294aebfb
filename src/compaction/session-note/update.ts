import { Conversation } from '../../llm/conversation.js';
import { ModelFailure } from '../../llm/failure.js';
import { loadPrompt } from '../../llm/load-prompt.js';
import type { Model } from '../../llm/model.js';
import { saveSessionNote } from '../../storage/compaction.js';
import type { Database } from '../../storage/database.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { redact } from '../../text/redact.js';
import { loadState } from '../state.js';
import { withoutAnalysis } from '../summary.js';
import { estimateTextTokens, truncateToTokens } from '../tokens.js';
import { type TranscriptRow, transcriptRows } from '../transcript-rows.js';
import { sectionsIn, storedSessionNote } from './build.js';
import { SECTIONS } from './observations.js';

const CHUNK_TOKENS = { min: 500, max: 30_000 };
const TOOL_TOKENS = 400;
const MAX_TOKENS = 4000;

/** It runs outside the model call, so that a model which ignores the headings does not open the breaker for all work. */
function parseSessionNote(answer: string): string {
  const text = withoutAnalysis(answer).replace(/<\/?note>/g, '');
  if (sectionsIn(text).size < SECTIONS.length / 2)
    throw new ModelFailure('malformed', "The model's session note lacks its sections.");
  return redact(text);
}

/** The size of a chunk that fits in one prompt beside `rest`, the instructions and the session note so far. */
function chunkTokens(model: Model, rest: string): number {
  const room = Math.floor(model.promptBytes / 4) - estimateTextTokens(rest);
  return Math.max(CHUNK_TOKENS.min, Math.min(CHUNK_TOKENS.max, room));
}

function formatRow({ origin, text }: TranscriptRow, room: number): string {
  const head = truncateToTokens(
    text,
    origin === 'human' || origin === 'assistant' ? Math.floor(room / 3) : TOOL_TOKENS,
  );
  const escaped = head.replace(/<(?=\/?(?:transcript|note)>)/gi, '‹');
  return `[${origin === 'human' ? 'user' : origin}] ${escaped}${head === text ? '' : ' […]'}`;
}

/** Has the model bring the session note up to date. It reads only what is new, in chunks of a bounded size. */
export async function updateSessionNote(
  db: Database,
  model: Model,
  session: Session,
  signal: AbortSignal,
): Promise<void> {
  const state = loadState(db, session);
  let stored = storedSessionNote(db, session, state);
  const unread = transcriptRows(db, session, state).filter(({ pk }) => pk > (stored?.upTo ?? 0));
  const call = { job: `session-${session.pk}`, purpose: 'note', signal } as const;
  const system = loadPrompt('note', 'compaction');
  let chunk: string[] = [];
  let tokens = 0;
  let room = chunkTokens(model, system + (stored?.text ?? ''));
  for (const [at, row] of unread.entries()) {
    chunk.push(formatRow(row, room));
    tokens += estimateTextTokens(chunk.at(-1) ?? '');
    const next = unread[at + 1];
    if (next && tokens + estimateTextTokens(formatRow(next, room)) <= room) continue;
    const question = `<note>\n${stored?.text ?? ''}\n</note>\n<transcript>\n${chunk.join('\n\n')}\n</transcript>`;
    const answer = await new Conversation(model, call, { system }).ask(question, MAX_TOKENS, (text) => text);
    const text = parseSessionNote(answer);
    signal.throwIfAborted();
    stored = { upTo: row.pk, entryId: row.entryId ?? state.path.at(-1) ?? 0, text };
    saveSessionNote(db, session.pk, stored);
    chunk = [];
    tokens = 0;
    room = chunkTokens(model, system + text);
  }
}
