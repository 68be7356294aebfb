import { Readable } from 'node:stream';
import { z } from 'zod';
import { sessionFields } from '../../ingest/formats/dreamd.js';
import { FORMAT_NAMES } from '../../ingest/formats/index.js';
import { toolUseOf } from '../../ingest/tool-use.js';
import { SESSION_STATES } from '../../storage/jobs/jobs.js';
import { ORIGINS, ROLES } from '../../storage/messages/types.js';
import { DreamdError } from '../../util/errors.js';
import { idField, operation, scopeFields } from '../operation.js';
import { listOf, mapPage, pageFields, pageOfRows } from '../paging.js';

export const modelUsage = z
  .object({
    calls: z.int(),
    inputTokens: z.int().describe('Without those read from the cache or written to it.'),
    outputTokens: z.int(),
    cacheReadTokens: z.int(),
    cacheWriteTokens: z.int(),
  })
  .meta({ id: 'Usage' });

export const historyField = z.boolean().describe('Old history, which rules read even when a model is set.');

const receipt = z
  .object({
    engine: z.string(),
    at: z.string(),
    read: z.int().describe('How many messages.'),
    kept: z.array(z.string()),
    suggested: z.array(z.string()).default([]).describe('Notes that wait for review.'),
    forgotten: z.array(z.string()),
    rejected: z.array(
      z.object({ message: z.string(), reason: z.string(), text: z.string().optional().describe('What was proposed.') }),
    ),
    changes: z.array(z.string()),
    usage: modelUsage.optional(),
  })
  .meta({ id: 'Receipt' });

const session = z
  .object({
    id: z.string(),
    project: z.string().nullable(),
    subagent: z.string().nullable(),
    agent: z.string().nullable(),
    format: z.string(),
    state: z.enum(SESSION_STATES),
    error: z.string().nullable().describe('Why the last attempt at extraction failed.'),
    total: z.int(),
    receivedAt: z.string(),
    lastSaidAt: z.string().nullable(),
    receipts: z.array(receipt).describe('Oldest first. A list gives only the newest of each session.'),
  })
  .meta({ id: 'Session' });

export const ingestResult = z.object({
  session: z.string(),
  project: z.string().nullable(),
  format: z.string(),
  added: z.int(),
  total: z.int(),
  skipped: z.array(z.object({ line: z.int(), reason: z.string() })).describe('The first 1,000.'),
  skippedCount: z.int(),
  unknown: z.record(z.string(), z.int()).describe('How many records of each type were not understood.'),
});

export const sessionOperations = [
  operation({
    name: 'transcripts.post',
    methods: ['POST'],
    path: '/v1/transcripts',
    summary: "Store a transcript: an agent's own file, or dreamd's form",
    takesFile: true,
    input: z.strictObject({
      ...sessionFields.shape,
      defaultCwd: scopeFields.cwd.describe('Stands in for `cwd` if neither the caller nor the file names a project.'),
      format: z.enum(FORMAT_NAMES).optional().describe('By default it is detected from the content.'),
      history: historyField.optional(),
      messages: z.array(z.unknown()).optional().describe("Over JSON-RPC: the messages of dreamd's form."),
      content: z.string().optional().describe("Over JSON-RPC: the text of an agent's file."),
    }),
    output: ingestResult.extend({
      extraction: z.enum(SESSION_STATES).describe('`waiting` until the session has been read for notes.'),
      hint: z.string().optional().describe('When that will be.'),
    }),
    async handle({ imports }, { format, history, messages, content, ...facts }, upload) {
      if ([upload, messages, content].filter((source) => source !== undefined).length !== 1) {
        throw new DreamdError(
          'invalid_request',
          'Exactly one of a body, `messages` and `content` is required.',
          'Send the transcript once.',
        );
      }
      const body = upload ?? Readable.from([Buffer.from(content ?? JSON.stringify({ ...facts, messages }))]);
      const result = await imports.postTranscript(body, facts, { format, isHistory: history });
      if (result.extraction !== 'waiting') return result;
      const hint = `Notes come once the session is idle or has ended. POST /v1/sessions/${encodeURIComponent(result.session)}/extract reads it now.`;
      return { ...result, hint };
    },
  }),
  operation({
    name: 'sessions.list',
    methods: ['GET'],
    path: '/v1/sessions',
    summary: 'Sessions, newest first',
    input: z.strictObject({ ...scopeFields, ...pageFields }),
    output: listOf(session),
    handle: ({ sessions }, input) => pageOfRows(input, (range) => sessions.list(input, range)),
  }),
  operation({
    name: 'sessions.get',
    methods: ['GET'],
    path: '/v1/sessions/{id}',
    summary: 'A session, with the receipts of its extractions',
    input: z.strictObject(idField),
    output: session,
    handle: ({ sessions }, { id }) => sessions.get(id),
  }),
  operation({
    name: 'sessions.messages',
    methods: ['GET'],
    path: '/v1/sessions/{id}/messages',
    summary: "A session's messages, in order",
    input: z.strictObject({
      ...idField,
      around: z.string().optional().describe('Centre the page on this message.'),
      ...pageFields,
    }),
    output: listOf(
      z.object({
        id: z.string(),
        role: z.enum(ROLES),
        origin: z.enum(ORIGINS),
        speaker: z.string().nullable(),
        rewound: z.literal(true).optional().describe('The person took it back, so it teaches nothing.'),
        text: z.string().describe('Empty once retention has removed it.'),
        timestamp: z.string(),
        calls: z
          .array(z.object({ id: z.string().optional(), name: z.string() }))
          .optional()
          .describe('The tool calls in it. Their input is in `text`.'),
        results: z
          .array(z.object({ call: z.string().optional(), failed: z.boolean() }))
          .optional()
          .describe('The tool results in it, each with the id of its call.'),
      }),
    ),
    handle({ sessions, usage }, { id, around, ...paging }) {
      const page = pageOfRows(paging, (range) => sessions.messages(id, around, range, usage));
      return mapPage(page, (message) => ({
        ...message,
        ...toolUseOf(message),
        rewound: message.rewound ? (true as const) : undefined,
      }));
    },
  }),
  operation({
    name: 'sessions.extract',
    methods: ['POST'],
    path: '/v1/sessions/{id}/extract',
    summary: 'Read what is unread in a session now',
    input: z.strictObject(idField),
    output: receipt,
    handle: ({ sessions }, { id }) => sessions.extract(id),
  }),
  operation({
    name: 'sessions.forget',
    methods: ['DELETE'],
    path: '/v1/sessions/{id}',
    summary: 'Erase a session, and what only it supported. This cannot be undone',
    isBulk: true,
    input: z.strictObject(idField),
    output: z.object({ id: z.string(), forgotten: z.array(z.string()) }),
    handle: async ({ erasure }, { id }) => ({ id, forgotten: await erasure.eraseSession(id) }),
  }),
] as const;
