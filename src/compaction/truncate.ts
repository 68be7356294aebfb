import { byteLength } from '../text/strings.js';
import { blocksOf, isResult, resultText } from './conversation.js';
import type { Cutter } from './cut.js';
import type { Job } from './summary.js';
import { PREVIEW_BYTES } from './tool-results.js';

/**
 * Persists one tool result that no cut can take, though it is under the usual limit: the largest that is new, or else
 * the largest that the model has seen. That one changes the prefix, as a last resort, and so counts as a snip.
 */
export function truncateToFit({ window, secrets }: Job, cutter: Cutter): 'persist' | 'snip' | undefined {
  const candidates = window.messages
    .filter((shown) => cutter.isPinned(shown) && !window.keep.has(shown.item.line))
    .flatMap(({ message, item }) =>
      blocksOf(message)
        .filter(isResult)
        .map((result) => ({ result, item })),
    )
    .map((found) => ({ ...found, bytes: byteLength(resultText(found.result)) }))
    .filter(({ result, bytes }) => bytes > 2 * PREVIEW_BYTES && !window.results.isStandIn(result))
    .sort((a, b) => b.bytes - a.bytes);
  const fresh = candidates.find(({ item }) => item.line > (window.state.returned?.lastLine ?? -1));
  const chosen = fresh ?? candidates[0];
  if (!chosen) return undefined;
  const { result, item } = chosen;
  window.results.save(result.tool_use_id, secrets.redact(resultText(result)));
  item.entry.squeezed = [...(item.entry.squeezed ?? []), result.tool_use_id];
  window.refresh();
  return fresh ? 'persist' : 'snip';
}
