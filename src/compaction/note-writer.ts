import { Conversation } from '../llm/conversation.js';
import { ModelFailure } from '../llm/failure.js';
import type { Model } from '../llm/model.js';
import { prompt } from '../llm/prompt.js';
import { saveSessionNote } from '../storage/compaction.js';
import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions.js';
import { redact } from '../text/redact.js';
import { sectionsIn, writtenNote } from './note.js';
import { type Row, rowsOf, SECTIONS } from './observations.js';
import { loadState } from './state.js';
import { withoutAnalysis } from './summary.js';
import { firstTokens, textTokens } from './tokens.js';

const PIECE_TOKENS = { least: 500, most: 30_000 };
const TOOL_TOKENS = 400;
const MAX_TOKENS = 4000;

/** Read outside the call: a model that cannot keep to the headings must not trip the breaker for all other work. */
function noteIn(answer: string): string {
  const text = withoutAnalysis(answer).replace(/<\/?note>/g, '');
  if (sectionsIn(text).size < SECTIONS.length / 2)
    throw new ModelFailure('malformed', "The model's session note lacks its sections.");
  return redact(text);
}

/** The size of a piece that fits in one prompt beside `rest`, the instructions and the note so far. */
function pieceTokens(model: Model, rest: string): number {
  const room = Math.floor(model.promptBytes / 4) - textTokens(rest);
  return Math.max(PIECE_TOKENS.least, Math.min(PIECE_TOKENS.most, room));
}

function entryOf({ origin, text }: Row, room: number): string {
  const shown = firstTokens(text, origin === 'human' || origin === 'assistant' ? Math.floor(room / 3) : TOOL_TOKENS);
  const inert = shown.replace(/<(?=\/?(?:transcript|note)>)/gi, '‹');
  return `[${origin === 'human' ? 'user' : origin}] ${inert}${shown === text ? '' : ' […]'}`;
}

/** Has the model bring the session note up to date. It reads only what is new, in pieces of a bounded size. */
export async function updateNote(db: Database, model: Model, session: Session, signal: AbortSignal): Promise<void> {
  const state = loadState(db, session);
  let written = writtenNote(db, session, state);
  const unread = rowsOf(db, session, state).filter(({ pk }) => pk > (written?.upTo ?? 0));
  const call = { job: `session-${session.pk}`, purpose: 'note', signal } as const;
  const system = prompt('note', 'compaction');
  let piece: string[] = [];
  let tokens = 0;
  let room = pieceTokens(model, system + (written?.text ?? ''));
  for (const [at, row] of unread.entries()) {
    piece.push(entryOf(row, room));
    tokens += textTokens(piece.at(-1) ?? '');
    const next = unread[at + 1];
    if (next && tokens + textTokens(entryOf(next, room)) <= room) continue;
    const question = `<note>\n${written?.text ?? ''}\n</note>\n<transcript>\n${piece.join('\n\n')}\n</transcript>`;
    const text = noteIn(await new Conversation(model, call, { system }).ask(question, MAX_TOKENS, (answer) => answer));
    signal.throwIfAborted();
    written = { upTo: row.pk, entryId: row.line ?? state.path.at(-1) ?? 0, text };
    saveSessionNote(db, session.pk, written);
    [piece, tokens, room] = [[], 0, pieceTokens(model, system + text)];
  }
}
