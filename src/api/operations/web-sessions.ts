import { z } from 'zod';
import { keepQuote } from '../../learn/keep.js';
import { overlap } from '../../learn/validate/quotes.js';
import { FATES } from '../../notes/fate.js';
import type { Scope } from '../../notes/layout.js';
import { SESSION_STATES, stateOf } from '../../storage/jobs.js';
import { type Message, ORIGINS } from '../../storage/message.js';
import { findMessage, getSession, type Session } from '../../storage/sessions.js';
import { clip } from '../../text/strings.js';
import { groupBy, unique } from '../../util/collections.js';
import { notFound } from '../../util/errors.js';
import { idField, operation, readScopeFields } from '../operation.js';
import { offsetWithin, sliceFields, sliceOf, sliceSchema } from '../paging.js';
import { namedScope, type Services } from '../services.js';
import { type Outcomes, outcomesOf, ownSentences, whyNotKept } from '../web-transcript.js';
import { notePreview, previewOf } from './web-memories.js';

const SHOWN_CHARS = 4000;
const MESSAGES_BEFORE_A_QUOTE = 10;

const sessionPreview = z.object({
  id: z.string(),
  project: z.string().nullable(),
  agent: z.string().nullable(),
  state: z.enum(SESSION_STATES),
  error: z.string().nullable(),
  total: z.int(),
  lastSaidAt: z.string().nullable(),
  opening: z.string().nullable().describe('The start of the first message that a person typed.'),
  kept: z.int().describe('Summed over its receipts, as are `suggested` and `passedOver`.'),
  suggested: z.int(),
  passedOver: z.int(),
});

function sessionPreviewOf({ db }: Services, row: Session): z.input<typeof sessionPreview> {
  const opening = db.value<string>(
    "SELECT substr(text, 1, 1000) FROM messages WHERE session = ? AND origin = 'human' ORDER BY pk LIMIT 1",
    row.pk,
  );
  const counts = db.get(
    `SELECT total(json_array_length(receipt, '$.kept')) AS kept, total(json_array_length(receipt, '$.suggested')) AS suggested,
     total(json_array_length(receipt, '$.rejected')) AS passedOver FROM receipts WHERE session = ?`,
    row.pk,
  ) as Record<'kept' | 'suggested' | 'passedOver', number>;
  return { ...row, ...stateOf(db, row), ...counts, opening: opening === undefined ? null : clip(opening, 140) };
}

const annotatedMessage = z.object({
  id: z.string(),
  origin: z.enum(ORIGINS),
  speaker: z.string().nullable(),
  timestamp: z.string(),
  text: z.string().describe(`Its first ${SHOWN_CHARS} characters, or all of it for \`around\`.`),
  length: z.int().describe('Of the whole text.'),
  isRead: z.boolean().describe('Whether extraction has read it.'),
  kept: z.array(z.object({ memory: z.string(), quote: z.string() })).describe('The notes that quote it.'),
  passedOver: z.array(z.string()).describe('The reasons that receipts give.'),
  sentences: z.array(z.string()).describe("The person's own sentences in `text` that no note quotes."),
  notKept: z
    .array(
      z.object({
        sentence: z.string(),
        outcome: z.enum(['unread', 'passedOver', 'suggested', ...FATES]),
        reasons: z.array(z.string()).describe('Why it was passed over.'),
        memory: notePreview.optional().describe('The suggestion, or what replaced its note.'),
      }),
    )
    .describe('What became of each of `sentences`.'),
});

function annotate(
  message: Message,
  session: Session,
  outcomes: Outcomes,
  isWhole: boolean,
): z.input<typeof annotatedMessage> {
  const text = isWhole ? message.text : message.text.slice(0, SHOWN_CHARS).replace(/[\uD800-\uDBFF]$/, '');
  const kept = (outcomes.kept.get(message.id) ?? []).map(({ note, quote }) => ({ memory: note.id, quote }));
  const own = message.origin === 'human' ? ownSentences(text) : [];
  // The last one may have been cut short with the text.
  if (text !== message.text) own.pop();
  const isRead = message.pk <= session.watermark;
  const left = own.filter((sentence) => !kept.some(({ quote }) => overlap(quote, sentence.text)));
  const notKept = [...groupBy(left, (sentence) => sentence.text)].flatMap(([sentence, [first]]) => {
    if (!first) return [];
    const { note, ...why } = whyNotKept(outcomes, message.id, first, isRead);
    return { sentence, ...why, memory: note && previewOf(note) };
  });
  return {
    ...message,
    text,
    length: message.text.length,
    isRead,
    kept,
    passedOver: unique(outcomes.passedOver.get(message.id)?.map(({ reason }) => reason) ?? []),
    sentences: notKept.map(({ sentence }) => sentence),
    notKept,
  };
}

export const IN_SCOPE = '(:everywhere OR project IS :project)';

/** The parameters of `IN_SCOPE`. */
export const sessionFilter = (
  scope: Scope | undefined,
  only: string | undefined,
): { everywhere: number; project: string | null } => ({
  everywhere: Number(!scope),
  project: only === 'user' ? null : (scope?.project ?? null),
});

export const webSessionOperations = [
  operation({
    name: 'web.sessions',
    methods: ['GET'],
    path: '/v1/web/sessions',
    summary: 'Sessions in brief, by when they were last spoken in',
    input: z.strictObject({ ...readScopeFields, ...sliceFields }),
    output: sliceSchema(sessionPreview),
    handle(parts, input) {
      const scope = namedScope(parts, input);
      const [from, where] = [`FROM sessions WHERE ${IN_SCOPE}`, sessionFilter(scope, input.only)];
      const total = parts.db.value<number>(`SELECT count(*) ${from}`, where) ?? 0;
      const offset = offsetWithin(input, total);
      const sql = `SELECT * ${from} ORDER BY lastSaidAt DESC, pk DESC LIMIT :limit OFFSET :offset`;
      const rows = parts.db.all<Session>(sql, { ...where, limit: input.limit, offset });
      return { items: rows.map((row) => sessionPreviewOf(parts, row)), offset, total };
    },
  }),
  operation({
    name: 'web.transcript',
    methods: ['GET'],
    path: '/v1/web/sessions/{id}',
    summary: "A session's messages, each with what was kept of it or why it was passed over",
    input: z.strictObject({
      ...idField,
      show: z.enum(['all', 'kept', 'passedOver']).default('all'),
      around: z.string().optional().describe('Instead of `offset`: start a few messages before this one.'),
      ...sliceFields,
    }),
    output: sliceSchema(annotatedMessage).extend({ session: sessionPreview }),
    handle(parts, { id, show, around, limit, offset }) {
      const { db, store } = parts;
      const session = getSession(db, id);
      const outcomes = outcomesOf(store, session);
      const ids = db
        .all<{ id: string }>('SELECT id FROM messages WHERE session = ? ORDER BY pk', session.pk)
        .map((row) => row.id)
        .filter((message) => show === 'all' || outcomes[show].has(message));
      if (around !== undefined && !ids.includes(around))
        throw notFound('message', around, '/v1/sessions/{id}/messages');
      const lead = Math.min(MESSAGES_BEFORE_A_QUOTE, limit - 1);
      const start = around === undefined ? offset : Math.max(0, ids.indexOf(around) - lead);
      const view = (message: string) =>
        annotate(findMessage(db, id, message) as Message, session, outcomes, message === around);
      return { ...sliceOf({ limit, offset: start }, ids, view), session: sessionPreviewOf(parts, session) };
    },
  }),
  operation({
    name: 'web.keep',
    methods: ['POST'],
    path: '/v1/web/sessions/{id}/keep',
    summary: 'Keep words that a person typed and that extraction passed over, as a note that quotes them',
    input: z.strictObject({ ...idField, message: z.string(), quote: z.string() }),
    output: notePreview.extend({
      change: z.string().nullable().describe('Null if it was kept already.'),
      newer: notePreview.nullable().describe('What was said later and is at odds with it. Both are served.'),
    }),
    handle({ db, store }, { id, message, quote }) {
      const { note, change, newer } = keepQuote(store, getSession(db, id), message, quote);
      return { ...previewOf(note), change, newer: newer ? previewOf(newer) : null };
    },
  }),
] as const;
