import { z } from 'zod';
import { FATES } from '../../notes/gone-notes.js';
import { type AnnotatedMessage, SHOWN_CHARS } from '../../services/web/session-browser.js';
import { SESSION_STATES } from '../../storage/jobs/jobs.js';
import { ORIGINS } from '../../storage/messages/types.js';
import { idField, operation, readScopeFields } from '../operation.js';
import { sliceFields, sliceSchema } from '../paging.js';
import { notePreview, previewOf } from './web-memories.js';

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

const messageView = (message: AnnotatedMessage): z.input<typeof annotatedMessage> => ({
  ...message,
  sentences: message.notKept.map(({ sentence }) => sentence),
  notKept: message.notKept.map(({ note, ...why }) => ({ ...why, memory: note && previewOf(note) })),
});

export const webSessionOperations = [
  operation({
    name: 'web.sessions',
    methods: ['GET'],
    path: '/v1/web/sessions',
    summary: 'Sessions in brief, by when they were last spoken in',
    input: z.strictObject({ ...readScopeFields, ...sliceFields }),
    output: sliceSchema(sessionPreview),
    handle: ({ sessionBrowser }, input) => sessionBrowser.list(input),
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
    handle({ sessionBrowser }, query) {
      const transcript = sessionBrowser.transcript(query);
      return { ...transcript, items: transcript.items.map(messageView) };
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
    handle({ sessionBrowser }, { id, message, quote }) {
      const { note, change, newer } = sessionBrowser.keep(id, message, quote);
      return { ...previewOf(note), change, newer: newer ? previewOf(newer) : null };
    },
  }),
] as const;
