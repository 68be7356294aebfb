import { unique } from '../util/collections.js';
import type { ContextWindow } from './context-window.js';
import { blocksOf, isToolCall, isToolResult, resultText } from './conversation.js';
import { CLEARED } from './markers.js';
import { hasUserText, idsWithTheirGroups } from './message-groups.js';

const RECENT_RESULTS = 5;
/** The API clears before dreamd would compact, and clears enough at once to be worth the cache that it costs. */
const TRIGGER_SHARE = 0.7;
const CLEAR_SHARE = 0.1;

/** The entry ids of the messages that are or have been in `keep`, with their groups. */
function protectedIds(window: ContextWindow): Set<number> {
  const sources = window.messages.map(({ source }) => source);
  const kept = sources.filter(({ id, entry }) => entry.whole || window.keep.has(id));
  return new Set(idsWithTheirGroups(sources, new Set(kept.map(({ id }) => id))));
}

/** Clears all but the last five tool results. Returns whether there was one to clear. */
export function clearOldResults(window: ContextWindow): boolean {
  const { messages } = window;
  const kept = protectedIds(window);
  const lastAnswer = messages.findLastIndex(({ message }) => message.role === 'assistant');
  const results = messages.flatMap(({ message, source }, at) =>
    blocksOf(message)
      .filter(isToolResult)
      .map((result) => ({ result, source, at })),
  );
  const old = results
    .slice(0, -RECENT_RESULTS)
    // The model has yet to see what follows its last answer.
    .filter(({ source, at }) => at < lastAnswer && !kept.has(source.id))
    // The result of a refused call may hold the person's reason.
    .filter(({ result }) => resultText(result) !== CLEARED && !hasUserText({ role: 'user', content: [result] }));
  for (const { result, source } of old) source.entry.cleared = [...(source.entry.cleared ?? []), result.tool_use_id];
  if (old.length > 0) window.refresh();
  return old.length > 0;
}

/** The API's `context_management` settings, with which it clears old results on its side. */
export function contextManagementFor(window: ContextWindow) {
  const kept = window.keep.size > 0 ? protectedIds(window) : new Set<number>();
  const keptTools = window.messages
    .filter(({ source }) => kept.has(source.id))
    .flatMap(({ message }) => blocksOf(message).filter(isToolCall))
    .map(({ name }) => String(name));
  const tokens = (share: number) => ({ type: 'input_tokens' as const, value: Math.ceil(window.usable * share) });
  const edit = {
    type: 'clear_tool_uses_20250919' as const,
    trigger: tokens(TRIGGER_SHARE),
    keep: { type: 'tool_uses' as const, value: RECENT_RESULTS },
    clear_at_least: tokens(CLEAR_SHARE),
    ...(keptTools.length > 0 && { exclude_tools: unique(keptTools) }),
  };
  return { edits: [edit] };
}
