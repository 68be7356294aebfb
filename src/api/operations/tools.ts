import { z } from 'zod';
import { catchUp } from '../../agents/events.js';
import { memoryCommand, runMemoryCommand } from '../../agents/memory-tool.js';
import { describeHits, forget, read, remember } from '../../agents/tools.js';
import { type Scope, USER_SCOPE } from '../../notes/layout.js';
import { REDACTION_NOTICE } from '../../text/redact.js';
import { DreamdError } from '../../util/errors.js';
import { redactedBody } from '../note-text.js';
import { operation, scopeFields } from '../operation.js';
import { namedScope, type Services } from '../services.js';
import { TOOLS, type ToolName } from '../tools.js';
import { contextFor, searchAndRecord } from './recall.js';

const text = z.object({ text: z.string().describe('For the model.') });

const HITS = 8;
/** The fields of the memory tool's commands that hold text to be stored. */
const WRITTEN_FIELDS = new Set(['file_text', 'new_str', 'insert_text']);
const MAX_QUOTE_CHARS = 2000;

/** With no project, the user's scope: an agent never reads across projects. */
function scopeOf(parts: Services, input: z.output<z.ZodObject<typeof scopeFields>>, isWrite = false): Scope {
  if (parts.intake.isExcluded(input))
    throw new DreamdError('excluded', 'The user keeps this project out of dreamd.', 'Carry on without it.');
  return namedScope(parts, input, isWrite) ?? USER_SCOPE;
}

const common = <const Name extends ToolName>(name: Name) => ({
  name: `tools.${name}` as const,
  methods: ['POST' as const],
  path: `/v1/tools/${name}`,
  summary: `The MCP tool "${name}". ${TOOLS[name].description}`,
});

export const toolOperations = [
  operation({
    ...common('context'),
    input: z.strictObject({ ...TOOLS.context.input.shape, ...scopeFields }),
    output: text,
    async handle(parts, input) {
      const context = await contextFor(parts, { scope: scopeOf(parts, input), goal: input.goal, recent: 1 });
      return { text: context.text || 'Nothing is remembered here yet.' };
    },
  }),
  operation({
    ...common('search'),
    input: z.strictObject({ ...TOOLS.search.input.shape, ...scopeFields }),
    output: text,
    async handle(parts, input) {
      const hits = await searchAndRecord(parts, {
        q: input.q,
        scope: scopeOf(parts, input),
        in: input.in ?? 'all',
        limit: HITS,
      });
      return { text: describeHits(parts.store, hits) };
    },
  }),
  operation({
    ...common('read'),
    input: z.strictObject({ ...TOOLS.read.input.shape, ...scopeFields }),
    output: text,
    handle: (parts, input) => ({ text: read(parts.store, scopeOf(parts, input), input.id, input.session) }),
  }),
  operation({
    ...common('remember'),
    input: z.strictObject({
      ...TOOLS.remember.input.shape,
      quote: z.string().max(MAX_QUOTE_CHARS).optional(),
      ...scopeFields,
    }),
    output: text.extend({ id: z.string().nullable() }),
    async handle(parts, input) {
      // The turn that holds the quote, or that names a password in the body, may not have been handed over yet.
      if (input.quote?.trim()) await catchUp(parts);
      const { body, redacted } = redactedBody(parts.knownSecrets, input.body);
      const quote = parts.knownSecrets.redact(input.quote ?? '').trim() || undefined;
      const result = remember(parts.store, scopeOf(parts, input, true), body, quote, input.type);
      return redacted && result.id ? { ...result, text: `${result.text} ${REDACTION_NOTICE}` } : result;
    },
  }),
  operation({
    ...common('forget'),
    input: z.strictObject({ ...TOOLS.forget.input.shape, ...scopeFields }),
    output: text,
    handle: (parts, input) => ({ text: forget(parts.store, scopeOf(parts, input), input.id) }),
  }),
  operation({
    name: 'memoryTool.run',
    methods: ['POST'],
    path: '/v1/memory-tool',
    summary: "Run one command of Anthropic's memory tool, within one scope",
    input: z.strictObject({ ...scopeFields, input: memoryCommand.describe('The input of the tool call.') }),
    output: text,
    handle(parts, { input, ...given }) {
      const scope = scopeOf(parts, given, input.command !== 'view');
      const [field, written] = Object.entries(input).find(([name]) => WRITTEN_FIELDS.has(name)) ?? [];
      if (!field || typeof written !== 'string') return { text: runMemoryCommand(parts.store, scope, input) };
      const redacted = parts.knownSecrets.redact(written);
      const text = runMemoryCommand(parts.store, scope, { ...input, [field]: redacted });
      return { text: redacted === written ? text : `${text}\n${REDACTION_NOTICE}` };
    },
  }),
] as const;
