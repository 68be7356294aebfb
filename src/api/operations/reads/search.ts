import { z } from 'zod';
import { ORIGINS } from '../../../storage/messages/types.js';
import { readTime } from '../../../util/time.js';
import { nameSchema, timeSchema } from '../../../util/validate.js';
import { idField, readOperation, readScopeFields } from '../../operation.js';

const MAX_HITS = 200;

const sourceFields = {
  id: z.string(),
  session: z.string().optional(),
  project: z.string().nullable(),
  timestamp: z.string().optional(),
  origin: z.enum(ORIGINS).optional().describe('Who wrote a message.'),
  speaker: z.string().nullable().optional().describe('Their name, if the transcript gives one.'),
  text: z.string(),
};
const hitFields = { kind: z.enum(['memory', 'page', 'message']), ...sourceFields };

export const searchOperations = [
  readOperation({
    name: 'search',
    methods: ['GET', 'POST'],
    path: '/v1/search',
    summary: 'Search notes, wiki pages and messages',
    input: z.strictObject({
      q: z.string().regex(/\S/, 'must not be empty').describe('Any text. None of it is syntax.'),
      ...readScopeFields,
      in: z.enum(['all', 'memories', 'transcripts']).default('all'),
      limit: z.int().min(1).max(MAX_HITS).default(10),
      since: timeSchema.optional(),
      until: timeSchema.optional().describe('A date alone takes in all of that day.'),
    }),
    output: z.object({
      hits: z.array(
        z.object({
          ...hitFields,
          copies: z.int().optional().describe('How many other candidates had the same text, and were left out.'),
          score: z.number(),
        }),
      ),
    }),
    async handle({ recall }, input) {
      const until = readTime(input.until?.replace(/^\d{4}-\d\d-\d\d$/, '$&T23:59:59.999Z'));
      return { hits: await recall.search({ ...input, since: readTime(input.since), until }) };
    },
  }),
  readOperation({
    name: 'search.read',
    methods: ['GET'],
    path: '/v1/search/hits/{id}',
    summary: 'The whole text of a hit',
    input: z.strictObject({
      ...idField,
      session: nameSchema.optional().describe('Needed if several sessions have a message with this id.'),
    }),
    output: z.object({
      ...hitFields,
      request: z.object(sourceFields).optional().describe('What the person typed last before the message.'),
      reply: z.object(sourceFields).optional().describe('The reply that settled that request.'),
    }),
    handle: ({ recall }, { id, session }) => recall.read(id, session),
  }),
] as const;
