import { Readable } from 'node:stream';
import { z } from 'zod';
import { catchUp } from '../../agents/events.js';
import { eraseSession } from '../../erasure/erase.js';
import { FORMAT_NAMES } from '../../ingest/formats/index.js';
import { sessionFields } from '../../ingest/formats/own.js';
import { ingest } from '../../ingest/ingest.js';
import { toolUseOf } from '../../ingest/tool-use.js';
import { receiptsOf } from '../../learn/receipt.js';
import { SESSION_STATES, stateOf } from '../../storage/jobs.js';
import { type Message, ORIGINS, ROLES } from '../../storage/message.js';
import { findMessage, findSession, getSession, positionBefore, type Session } from '../../storage/sessions.js';
import { DreamdError, notFound } from '../../util/errors.js';
import { takeWithinHeap } from '../../util/heap.js';
import { idField, operation, scopeFields } from '../operation.js';
import { listOf, mapPage, NO_LAST_PK, pageFields, pageOfRows } from '../paging.js';
import { namedScope, type Services } from '../services.js';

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

const viewOf = ({ db }: Services, row: Session, receipts: number): z.input<typeof session> => ({
  ...row,
  ...stateOf(db, row),
  receipts: receiptsOf(db, row, receipts),
});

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
    async handle(parts, { format, history, messages, content, ...given }, upload) {
      if ([upload, messages, content].filter((source) => source !== undefined).length !== 1) {
        throw new DreamdError(
          'invalid_request',
          'Exactly one of a body, `messages` and `content` is required.',
          'Send the transcript once.',
        );
      }
      const body = upload ?? Readable.from([Buffer.from(content ?? JSON.stringify({ ...given, messages }))]);
      const result = await ingest(parts, body, given, { format, isHistory: history });
      const stored = findSession(parts.db, result.session);
      const extraction = stored ? stateOf(parts.db, stored).state : 'done';
      const hint = `Notes come once the session is idle or has ended. POST /v1/sessions/${encodeURIComponent(result.session)}/extract reads it now.`;
      return { ...result, extraction, ...(extraction === 'waiting' && { hint }) };
    },
  }),
  operation({
    name: 'sessions.list',
    methods: ['GET'],
    path: '/v1/sessions',
    summary: 'Sessions, newest first',
    input: z.strictObject({ ...scopeFields, ...pageFields }),
    output: listOf(session),
    handle(parts, input) {
      const scope = namedScope(parts, input);
      const page = pageOfRows(input, (last = NO_LAST_PK, count) =>
        parts.db.all<Session>(
          `SELECT * FROM sessions WHERE pk < :last AND (:project IS NULL OR project = :project)
           AND (:subagent IS NULL OR subagent = :subagent) ORDER BY pk DESC LIMIT :count`,
          { last, count, project: scope?.project ?? null, subagent: scope?.subagent ?? null },
        ),
      );
      return mapPage(page, (row) => viewOf(parts, row, 1));
    },
  }),
  operation({
    name: 'sessions.get',
    methods: ['GET'],
    path: '/v1/sessions/{id}',
    summary: 'A session, with the receipts of its extractions',
    input: z.strictObject(idField),
    output: session,
    handle: (parts, { id }) => viewOf(parts, getSession(parts.db, id), -1),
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
    handle({ db, usage }, { id, around, ...paging }) {
      const row = getSession(db, id);
      const centre = around === undefined ? undefined : findMessage(db, id, around);
      if (around !== undefined && !centre) throw notFound('message', around, '/v1/sessions/{id}/messages');
      if (centre) usage.noteRead(row.project);
      const start = centre ? positionBefore(db, row, centre, Math.floor((paging.limit - 1) / 2)) : 0;
      const sql =
        'SELECT pk, octet_length(text) AS bytes FROM messages WHERE session = ? AND pk > ? ORDER BY pk LIMIT ?';
      const sizes = pageOfRows(paging, (last = start, count) =>
        db.all<{ pk: number; bytes: number }>(sql, row.pk, last, count),
      );
      // A page of very long messages has fewer than were asked for.
      const limit = Math.max(1, takeWithinHeap(sizes.items, ({ bytes }) => bytes).length);
      const page = pageOfRows({ ...paging, limit }, (last = start, count) =>
        db.all<{ pk: number }>(sql, row.pk, last, count),
      );
      return mapPage(page, ({ pk }) => {
        const message = db.get<Message>('SELECT * FROM messages WHERE pk = ?', pk) as Message;
        return { ...message, ...toolUseOf(message), rewound: message.rewound ? (true as const) : undefined };
      });
    },
  }),
  operation({
    name: 'sessions.extract',
    methods: ['POST'],
    path: '/v1/sessions/{id}/extract',
    summary: 'Read what is unread in a session now',
    input: z.strictObject(idField),
    output: receipt,
    handle: ({ extractor }, { id }) => extractor.extract(id),
  }),
  operation({
    name: 'sessions.forget',
    methods: ['DELETE'],
    path: '/v1/sessions/{id}',
    summary: 'Erase a session, and what only it supported. This cannot be undone',
    input: z.strictObject(idField),
    output: z.object({ id: z.string(), forgotten: z.array(z.string()) }),
    async handle(parts, { id }) {
      const { db, store, extractor, handEdits, fitter, posts, usage, sync, upkeep } = parts;
      const erase = (): string[] => {
        const row = getSession(db, id);
        handEdits.checkAll();
        store.assertWritable();
        // The words by which its notes were found would otherwise be written after the erasure.
        usage.flush();
        fitter.forget(row);
        return eraseSession(store, row);
      };
      // What an agent has written to its file by now would otherwise come in a moment later.
      await catchUp(parts);
      const forgotten = await posts.erasing(id, () => extractor.instead(id, erase));
      await Promise.all([sync.erased(), upkeep.erased()]);
      return { id, forgotten };
    },
  }),
] as const;
