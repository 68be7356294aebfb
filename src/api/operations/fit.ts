import { z } from 'zod';
import { checkConversation } from '../../compaction/conversation.js';
import { LAYERS, LEVELS } from '../../compaction/layers.js';
import { sessionFields } from '../../ingest/formats/dreamd.js';
import { isObject } from '../../util/json.js';
import { LIMITS } from '../../util/limits.js';
import { readTime } from '../../util/time.js';
import { nameSchema, timeSchema } from '../../util/validate.js';
import { idField, operation, scopeFields } from '../operation.js';

const count = z.int().min(0).nullish();
const objects = z.array(z.unknown()).refine((items) => items.every(isObject), 'must hold objects');
const amountIn = <Unit extends string>(unit: Unit) => z.object({ type: z.literal(unit), value: z.int() });

const contextManagement = z.object({
  edits: z.array(
    z.object({
      type: z.literal('clear_tool_uses_20250919'),
      trigger: amountIn('input_tokens'),
      keep: amountIn('tool_uses'),
      clear_at_least: amountIn('input_tokens'),
      exclude_tools: z.array(z.string()).optional(),
    }),
  ),
});

export const fitOperations = [
  operation({
    name: 'sessions.fit',
    methods: ['POST'],
    path: '/v1/sessions/{id}/fit',
    summary: 'Store a live conversation, and return one that fits its window',
    bodyLimit: LIMITS.fitBytes,
    input: z.strictObject({
      id: nameSchema,
      ...scopeFields,
      ...sessionFields.pick({ agent: true, extract: true }).shape,
      messages: z
        .array(z.unknown())
        .min(1, 'must not be empty')
        .describe('In the form of the Messages API: the full history, or the last result and what came after it.'),
      system: z
        .union([z.string(), objects], 'must be a string or a list of blocks')
        .optional()
        .describe('Counted, never changed.'),
      tools: objects.optional().describe('Counted, never changed.'),
      window: z.int().min(1).describe("The model's context window, in tokens."),
      keep: z.array(z.int().min(0)).optional().describe('Indexes of the messages that survive every layer.'),
      usage: z
        .object({
          input_tokens: count,
          output_tokens: count,
          cache_read_input_tokens: count,
          cache_creation_input_tokens: count,
        })
        .nullish()
        .describe("The API's `usage` for the messages last returned."),
      lastCallAt: z
        .union([timeSchema, z.number().refine(readTime, 'must be a time')], 'must be an ISO 8601 time')
        .nullish()
        .describe('When the model was last called. By default, the last fit of this session.'),
      model: nameSchema.optional().describe("The caller's model, so that a summary can share its cache."),
    }),
    output: z.object({
      messages: z.array(z.unknown()),
      tokens: z.object({ before: z.int(), after: z.int() }),
      applied: z.array(z.enum(LAYERS)),
      level: z.enum(LEVELS).describe('Before fitting: `warn` from 60% of the usable window, `critical` from 80%.'),
      keep: z.array(z.int()).describe('Where the kept messages are in the result.'),
      thinkingDropped: z
        .int()
        .describe(
          'How many answers in the result have lost their thinking, which the API would refuse or had no room.',
        ),
      contextManagement: contextManagement
        .optional()
        .describe(
          "For the API's `context_management`, while the cache is warm. It needs the header `anthropic-beta: context-management-2025-06-27`.",
        ),
    }),
    handle({ fitter }, { id, project, cwd, subagent, agent, extract, messages, usage, lastCallAt, ...request }) {
      checkConversation(messages);
      const time = readTime(lastCallAt);
      return fitter.fit({
        ...request,
        messages,
        facts: { session: id, project, cwd, subagent, agent, extract },
        usage: usage ?? undefined,
        lastCallAt: time === undefined ? undefined : Date.parse(time),
      });
    },
  }),
  operation({
    name: 'sessions.note',
    methods: ['GET'],
    path: '/v1/sessions/{id}/note',
    summary: "A session's running note",
    input: z.strictObject(idField),
    output: z.object({ text: z.string() }),
    handle: ({ fitter }, { id }) => ({ text: fitter.sessionNote(id) }),
  }),
  operation({
    name: 'toolResults.get',
    methods: ['GET'],
    path: '/v1/sessions/{id}/tool-results/{toolUseId}',
    summary: 'Read a range of a tool result that was persisted',
    input: z.strictObject({
      ...idField,
      toolUseId: z.string().min(1),
      offset: z
        .int()
        .min(0)
        .default(0)
        .describe('In bytes. A character belongs to the range that holds its first byte.'),
      length: z.int().min(1).optional().describe('In bytes. By default, to the end.'),
    }),
    output: z.object({
      text: z.string(),
      total: z.int().describe('The bytes of the whole result, as redacted.'),
      next: z.int().nullable().describe('The offset at which to go on.'),
    }),
    handle: ({ toolResults }, { id, toolUseId, offset, length }) => toolResults.read(id, toolUseId, offset, length),
  }),
] as const;
