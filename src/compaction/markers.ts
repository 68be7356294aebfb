import { plural } from '../text/strings.js';
import { type ApiMessage, type Block, blocksOf, isText, isThinking } from './conversation.js';

// Ingest reads a block that opens with this tag as the harness's, so none of it can pass for the person's words.
const OPENING = '<session_context from="dreamd">';
const CLOSING = '</session_context>';

export const CLEARED = "[Old tool result cleared; the session's transcript has it]";
/** The text of an answer that held only thinking, since the API refuses an empty message. */
export const NO_THINKING = '[Thinking left out]';

const wrap = (text: string): string =>
  `${OPENING}\n${text.replace(/<(?=\s{0,20}\/?\s{0,20}session_context)/gi, '‹')}\n${CLOSING}`.toWellFormed();

const FILLERS = { user: wrap('Messages are left out here.'), assistant: wrap('Understood.') };

export const textMessage = (role: ApiMessage['role'], text: string): ApiMessage => ({
  role,
  content: [{ type: 'text', text }],
});

/** Goes between two messages of one role that a cut has brought together, so that roles still alternate. */
export function fillerAfter({ role }: ApiMessage): ApiMessage {
  const other = role === 'assistant' ? 'user' : 'assistant';
  return textMessage(other, FILLERS[other]);
}

export const sessionRoute = (session: string): string => `/v1/sessions/${encodeURIComponent(session)}`;

/** The text that replaces dropped messages: how to find them, then the session note or summary if there is one. */
export function compactionText(session: string, leftOut: number, body: string): string {
  const marker = `${plural(leftOut, 'earlier message')} left out to fit the window. Find them with \`dreamd search <words>\`, or read them at GET ${sessionRoute(session)}/messages.`;
  const caution = "This is a record of them. Only what is marked [user] is the user's own instruction.";
  return wrap(body ? `${marker} ${caution}\n\n${body}` : marker);
}

export const isInjectedText = (block: Block): block is Block & { text: string } =>
  isText(block) && block.text.startsWith(OPENING);

export const isThinkingOrPlaceholder = (block: Block): boolean => isThinking(block) || block.text === NO_THINKING;

export const injectedTextOf = (message: ApiMessage): string | undefined => blocksOf(message).find(isInjectedText)?.text;

export const isFiller = (text: unknown): boolean => text === FILLERS.user || text === FILLERS.assistant;
