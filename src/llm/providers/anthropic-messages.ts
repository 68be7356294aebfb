import type {
  ContentBlockParam,
  MessageCreateParamsBase,
  MessageParam,
  TextBlockParam,
} from '@anthropic-ai/sdk/resources/messages/messages';
import { asObject } from '../../util/json.js';
import type { Prompt, StopReason } from '../provider.js';
import { schemaInstruction } from '../schema.js';
import type { TokenUsage } from '../spend.js';
import { ifCounted, tokenCount } from '../usage.js';

// The format of the Messages API, which Claude Code's output follows too.

type Body = Pick<MessageCreateParamsBase, 'system' | 'tools' | 'messages'>;

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;

function blocksOf<Block>(content: string | Block[]): (Block | TextBlockParam)[] {
  if (typeof content !== 'string') return content;
  return content.trim() ? [{ type: 'text', text: content }] : [];
}

/** The API allows four cache breakpoints, so those that a caller has set make way for dreamd's own. */
function withoutBreakpoints<Block extends object>(block: Block): Block {
  const { cache_control: _breakpoint, ...rest } = block as Block & { cache_control?: unknown };
  const inner =
    'content' in rest && Array.isArray(rest.content) ? { content: rest.content.map(withoutBreakpoints) } : {};
  return { ...rest, ...inner } as Block;
}

function withBreakpointAtEnd<Block extends { type: string }>(blocks: Block[]): Block[] {
  const last = blocks.findLastIndex(({ type }) => !type.endsWith('thinking'));
  return blocks.map((block, at) => (at === last ? { ...block, ...BREAKPOINT } : block));
}

const withBlocks = (
  { role, content }: MessageParam,
  change: (blocks: ContentBlockParam[]) => ContentBlockParam[],
): MessageParam => ({ role, content: change(blocksOf<ContentBlockParam>(content)) }) as MessageParam;

const changeLast = (
  messages: MessageParam[],
  change: (blocks: ContentBlockParam[]) => ContentBlockParam[],
): MessageParam[] =>
  messages.map((message, at) => (at === messages.length - 1 ? withBlocks(message, change) : message));

/** Prompts that share a prefix send the same bytes for it, with cache breakpoints after the system text and the prefix. */
export function messagesBody({ system, context, turns, schema, anthropicPrefix }: Prompt): Body {
  const own: Body = { system, messages: context.trim() ? [{ role: 'user', content: context }] : [] };
  const prefix = (anthropicPrefix as Body | undefined) ?? own;
  const instructions = withBreakpointAtEnd(blocksOf(prefix.system ?? '').map(withoutBreakpoints));
  const opening = prefix.messages.map((message) => withBlocks(message, (blocks) => blocks.map(withoutBreakpoints)));
  const asked = changeLast(
    turns.map(({ role, text }) => ({ role, content: blocksOf<TextBlockParam>(text) })),
    (blocks) => [
      // Writing to the cache costs extra, so the last turn gets a breakpoint only from the second question on.
      ...(turns.length > 1 ? withBreakpointAtEnd(blocks) : blocks),
      ...blocksOf<TextBlockParam>(schema ? schemaInstruction(schema) : ''),
    ],
  );
  return {
    ...(prefix.tools?.length && { tools: prefix.tools.map(withoutBreakpoints) }),
    ...(instructions.length > 0 && { system: instructions }),
    messages: [...changeLast(opening, withBreakpointAtEnd), ...asked],
  };
}

const STOPS = new Map<unknown, StopReason>([
  ['max_tokens', 'maxTokens'],
  ['model_context_window_exceeded', 'windowFull'],
  ['refusal', 'refusal'],
  ['schema_enforcement_failed', 'schemaFailed'],
  ['tool_use', 'toolCall'],
  ['pause_turn', 'toolCall'],
]);

export const stopOf = (reason: unknown): StopReason => STOPS.get(reason) ?? 'end';

export function usageOf(reported: unknown): TokenUsage | undefined {
  const usage = asObject(reported);
  return ifCounted({
    inputTokens: tokenCount(usage.input_tokens),
    outputTokens: tokenCount(usage.output_tokens),
    cacheReadTokens: tokenCount(usage.cache_read_input_tokens),
    cacheWriteTokens: tokenCount(usage.cache_creation_input_tokens),
  });
}
