import { z } from 'zod';
import { AGENTS } from '../../agents/adapters/index.js';
import { prepareStart } from '../../agents/events.js';
import { startingContext } from '../../agents/injection.js';
import { buildContext, type Context, type ContextRequest } from '../../context/context.js';
import { type Scope, USER_SCOPE, visibleScopes } from '../../notes/layout.js';
import { openHit } from '../../search/read.js';
import type { Hit, SearchRequest } from '../../search/search.js';
import { searchWithMeaning } from '../../search/vector/search.js';
import { ORIGINS } from '../../storage/message.js';
import { DreamdError } from '../../util/errors.js';
import { readTime } from '../../util/time.js';
import { nameSchema, timeSchema } from '../../util/validate.js';
import { idField, operation, readScopeFields } from '../operation.js';
import { namedScope, type Services } from '../services.js';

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

export async function contextFor(
  { store, usage, settings, chooser, fitter }: Services,
  request: Omit<ContextRequest, 'budget'> & { budget?: number | undefined },
): Promise<Context> {
  if (request.recent) fitter.handOff();
  const chosen = await chooser.choose(request.goal, () =>
    store.catalog.notes(visibleScopes(request.scope, request.only)),
  );
  const context = buildContext(store, { ...request, chosen, budget: request.budget ?? settings['context.budget'] });
  usage.noteRead(request.scope.project);
  usage.noteRecall(request.goal ?? '', context.matched);
  return context;
}

async function contextAs(parts: Services, agent: string, cwd: string | undefined, scope: Scope): Promise<Context> {
  if (parts.intake.isExcluded({ cwd, project: scope.project ?? undefined }))
    return { text: '', tokens: 0, included: [], omittedCount: 0, omitted: [], matched: [] };
  return startingContext(parts.store, await prepareStart(parts, { agent, ...(cwd && { cwd }) }, scope));
}

export async function searchAndRecord(
  { store, embeddings, usage, clock }: Services,
  request: Omit<SearchRequest, 'now'>,
): Promise<Hit[]> {
  const hits = await searchWithMeaning(store, embeddings, { ...request, now: clock() });
  usage.noteRead(request.scope?.project);
  usage.noteRecall(
    request.q,
    hits.flatMap((hit) => (hit.kind === 'memory' && store.catalog.note(hit.id)) || []),
  );
  return hits;
}

export const recallOperations = [
  operation({
    name: 'context.get',
    methods: ['GET', 'POST'],
    path: '/v1/context',
    summary: 'The text that a session should start with',
    input: z.strictObject({
      ...readScopeFields,
      goal: z
        .string()
        .optional()
        .describe('What the session is about to do. Adds the notes and past messages that match it well.'),
      budget: z.int().min(1).optional().describe('In tokens of four bytes. By default `context.budget`.'),
      maxChars: z.int().min(1).optional(),
      recent: z.int().min(0).max(100).optional().describe('Also say where this many past sessions stopped.'),
      session: nameSchema
        .optional()
        .describe('The session that asks, which is never quoted and is not one of the recent ones.'),
      agent: nameSchema.optional().describe('The program that asks. All agents get the same text.'),
      as: z
        .enum(AGENTS)
        .optional()
        .describe("Exactly what this agent's hook would give a new session. It takes only a scope."),
      format: z.enum(['json', 'text']).optional().describe('Over HTTP, `text` answers with the text alone.'),
    }),
    output: z.object({
      text: z.string(),
      tokens: z.int(),
      included: z.array(z.string()),
      omittedCount: z.int(),
      omitted: z.array(z.object({ id: z.string(), reason: z.string() })).describe('The first 100.'),
    }),
    handle(parts, input) {
      const scope = namedScope(parts, input) ?? USER_SCOPE;
      if (!input.as) return contextFor(parts, { ...input, scope });
      const other = (['goal', 'budget', 'maxChars', 'recent', 'only'] as const).find(
        (name) => input[name] !== undefined,
      );
      if (other)
        throw new DreamdError(
          'invalid_request',
          `\`as\` cannot go with \`${other}\`.`,
          'A hook has no such setting. Leave one out.',
        );
      return contextAs(parts, input.as, input.cwd, scope);
    },
  }),
  operation({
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
    async handle(parts, input) {
      const scope = namedScope(parts, input);
      const until = readTime(input.until?.replace(/^\d{4}-\d\d-\d\d$/, '$&T23:59:59.999Z'));
      return { hits: await searchAndRecord(parts, { ...input, scope, since: readTime(input.since), until }) };
    },
  }),
  operation({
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
    handle({ store, usage }, { id, session }) {
      const opened = openHit(store, id, session);
      usage.noteRead(opened.project);
      return opened;
    },
  }),
] as const;
