import { unique } from '../util/collections.js';
import { blocksOf, isCall, isResult, resultText } from './conversation.js';
import { CLEARED } from './markers.js';
import { hasPersonsWords } from './turns.js';
import type { Window } from './window.js';

const RECENT_RESULTS = 5;
/** The API clears ahead of the note, and enough at once to be worth the cache that it costs. */
const TRIGGER_SHARE = 0.7;
const CLEAR_SHARE = 0.1;

const keptLines = (window: Window): Set<number> => {
  const items = window.messages.map(({ item }) => item);
  const held = items.filter(({ line, entry }) => entry.whole || window.keep.has(line)).map(({ line }) => line);
  return new Set(held.length > 0 ? window.withPartners(items, new Set(held)) : []);
};

/** Clears all but the last five tool results. Returns whether there was one to clear. */
export function clearOldResults(window: Window): boolean {
  const { messages } = window;
  const kept = keptLines(window);
  const lastAnswer = messages.findLastIndex(({ message }) => message.role === 'assistant');
  const old = messages
    .flatMap(({ message, item }, at) =>
      blocksOf(message)
        .filter(isResult)
        .map((result) => ({ result, item, at })),
    )
    .slice(0, -RECENT_RESULTS)
    // The model has yet to see what follows its last answer, and a refused call may hold the person's reason.
    .filter(({ item, at }) => at < lastAnswer && !kept.has(item.line))
    .filter(({ result }) => resultText(result) !== CLEARED && !hasPersonsWords({ role: 'user', content: [result] }));
  for (const { result, item } of old) item.entry.cleared = [...(item.entry.cleared ?? []), result.tool_use_id];
  if (old.length > 0) window.refresh();
  return old.length > 0;
}

/** The API's `context_management` settings, with which it clears old results on its side. */
export function contextManagementFor(window: Window) {
  const kept = window.keep.size > 0 ? keptLines(window) : window.keep;
  const spared = window.messages
    .filter(({ item }) => kept.has(item.line))
    .flatMap(({ message }) => blocksOf(message).filter(isCall))
    .map(({ name }) => String(name));
  const tokens = (share: number) => ({ type: 'input_tokens' as const, value: Math.ceil(window.usable * share) });
  const edit = {
    type: 'clear_tool_uses_20250919' as const,
    trigger: tokens(TRIGGER_SHARE),
    keep: { type: 'tool_uses' as const, value: RECENT_RESULTS },
    clear_at_least: tokens(CLEAR_SHARE),
    ...(spared.length > 0 && { exclude_tools: unique(spared) }),
  };
  return { edits: [edit] };
}
