import { byteLength } from '../text/strings.js';
import { blocksOf, isToolResult, resultText } from './conversation.js';
import type { CutPlanner } from './cut-planner.js';
import type { FitCall } from './fit-call.js';
import { PREVIEW_BYTES } from './tool-results.js';

/**
 * Replaces with a preview one tool result that no cut can drop, though it is under the usual size limit. It takes the
 * largest that the model has not seen. Failing that it takes the largest of all, which changes the cached prefix and
 * so is reported as `snip`. Returns the layer to report, or undefined if there is nothing to truncate.
 */
export function truncateToolResult({ window, secrets }: FitCall, planner: CutPlanner): 'persist' | 'snip' | undefined {
  const candidates = window.messages
    .filter((item) => planner.isPinned(item) && !window.keep.has(item.source.id))
    .flatMap(({ message, source }) =>
      blocksOf(message)
        .filter(isToolResult)
        .map((result) => ({ result, source })),
    )
    .map((found) => ({ ...found, bytes: byteLength(resultText(found.result)) }))
    .filter(({ result, bytes }) => bytes > 2 * PREVIEW_BYTES && !window.results.isPlaceholder(result))
    .sort((a, b) => b.bytes - a.bytes);
  const unseen = candidates.find(({ source }) => source.id > window.lastReturnedId);
  const chosen = unseen ?? candidates[0];
  if (!chosen) return undefined;
  const { result, source } = chosen;
  window.results.save(result.tool_use_id, secrets.redact(resultText(result)));
  source.entry.squeezed = [...(source.entry.squeezed ?? []), result.tool_use_id];
  window.refresh();
  return unseen ? 'persist' : 'snip';
}
