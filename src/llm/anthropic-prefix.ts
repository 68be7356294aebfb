import { asObject, asText } from '../util/json.js';
import type { Prompt } from './provider.js';

function blockText(value: unknown): string {
  const block = asObject(value);
  if (block.type === 'text') return asText(block.text) ?? '';
  if (block.type === 'tool_use') return `<tool-call>\n${block.name} ${JSON.stringify(block.input)}\n</tool-call>`;
  if (block.type === 'tool_result') return `<tool-result>\n${contentText(block.content)}\n</tool-result>`;
  return block.type === 'thinking' || block.type === 'redacted_thinking' ? '' : `[${block.type}]`;
}

const contentText = (content: unknown): string =>
  Array.isArray(content) ? content.map(blockText).filter(Boolean).join('\n\n') : (asText(content) ?? '');

/** The prompt with its Anthropic prefix written out as text. The tools' definitions are left out, as none can be called. */
export function flattened<Given extends Prompt>(prompt: Given): Given {
  if (!prompt.anthropicPrefix) return prompt;
  const { system, messages } = prompt.anthropicPrefix;
  const turns = messages.map(({ role, content }) => `<${role}>\n${contentText(content)}\n</${role}>`);
  const context = `<conversation>\n${turns.join('\n\n')}\n</conversation>`;
  return { ...prompt, system: contentText(system), context, anthropicPrefix: undefined };
}
