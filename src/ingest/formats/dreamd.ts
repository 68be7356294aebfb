import { z } from 'zod';
import { ROLES } from '../../storage/messages/types.js';
import { asObject, isObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { folderSchema, nameSchema, timeSchema, validate } from '../../util/validate.js';
import { addParts, derivedId, messagesOf, partsOf } from './content.js';
import type { DocumentFormat, Sink } from './format.js';

/** What a caller may say about a session, in the query or beside `messages`. */
export const sessionFields = z.object({
  session: nameSchema
    .optional()
    .describe("The session's id. By default the file's own, else one made from its opening."),
  project: nameSchema.optional().describe('The project. Wins over `cwd`.'),
  cwd: folderSchema.optional().describe('A folder from which to find the project.'),
  subagent: nameSchema.optional().describe('The sub-agent that owns what is learned.'),
  agent: nameSchema.optional().describe('The program that held the conversation.'),
  ended: z.boolean().optional().describe('The session is over: extract now.'),
  extract: z.boolean().optional().describe('`false` stores the session for search only.'),
});

export const messageSchema = z.object({
  id: z.union([nameSchema, z.number()]).nullish(),
  role: z.enum(ROLES),
  content: z.union([z.string(), z.array(z.unknown())], 'must be a string or a list of blocks'),
  speaker: z.string().max(512).nullish(),
  timestamp: z.union([timeSchema, z.number()], 'must be an ISO 8601 time').nullish(),
});

const HINT = 'Send {session, project or cwd, messages: [{role, content}]}.';

/** Also used for an Anthropic or OpenAI array that is wrapped in an object with these fields. */
export function readSessionFields(document: unknown, sink: Sink): void {
  const given = Object.entries(asObject(document)).filter(([, value]) => value !== null);
  Object.assign(sink.facts, validate(sessionFields, Object.fromEntries(given), HINT));
}

function read(document: unknown, sink: Sink, before: number): void {
  readSessionFields(document, sink);
  const { messages } = validate(z.object({ messages: z.array(messageSchema) }), document, HINT);
  for (const [index, { id, role, content, speaker, timestamp }] of messages.entries()) {
    const line = before + index + 1;
    const parts = partsOf(role, content);
    const record = { id: String(id ?? derivedId(line, role, parts)), role, line, speaker: speaker ?? undefined };
    if (!addParts(sink, { ...record, timestamp: readTime(timestamp) }, parts))
      sink.skip(line, 'a message with no text');
  }
}

const isForeign = (message: unknown): boolean => {
  const { role, tool_calls, function_call, tool_call_id } = asObject(message);
  return Boolean(tool_calls || function_call || tool_call_id) || role === 'developer' || role === 'function';
};

export const dreamdFormat: DocumentFormat = {
  name: 'dreamd',
  recognises(document) {
    if (!isObject(document) || 'system' in document || messagesOf(document).some(isForeign)) return false;
    if (Object.keys(sessionFields.shape).some((field) => field in document)) return true;
    const messages = messagesOf(document).map(asObject);
    return 'messages' in document && messages.every((message) => 'role' in message && !Array.isArray(message.content));
  },
  read,
};
