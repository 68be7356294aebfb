import { REDACTED, redact, redactSeen } from '../text/redact.js';
import { asObject, isObject } from '../util/json.js';
import type { Prompt } from './provider.js';

/** The Messages API pairs blocks by these, and they look as random as a key. */
const IDENTIFIERS = new Set(['id', 'tool_use_id']);

type Clean = (text: string) => string;

/** A thinking block is signed, so one that holds a secret cannot be mended, only left out. */
const holdsSignedSecret = (block: unknown, clean: Clean): boolean =>
  isObject(block) && block.type === 'thinking' && clean(String(block.thinking)) !== block.thinking;

function mapTexts(value: unknown, clean: Clean): unknown {
  if (typeof value === 'string') return clean(value);
  if (Array.isArray(value)) {
    const kept = value.filter((item) => !holdsSignedSecret(item, clean));
    return kept.length === 0 && value.length > 0
      ? [{ type: 'text', text: REDACTED }]
      : kept.map((item) => mapTexts(item, clean));
  }
  if (!isObject(value)) return value;
  if (value.type === 'base64' || value.type === 'thinking' || value.type === 'redacted_thinking') return value;
  const isBlock = typeof value.type === 'string';
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      if (isBlock && IDENTIFIERS.has(key)) return [key, item];
      // In a tool's input, it may be the name of a field that shows its value to be a secret.
      const isNamedSecret = !isBlock && typeof item === 'string' && isSecretField(key, item);
      return [key, isNamedSecret ? REDACTED : mapTexts(item, clean)];
    }),
  );
}

const isSecretField = (key: string, value: string): boolean =>
  value.length < 500 && redact(value) === value && redact(`${key}: "${value}"`) !== `${key}: "${value}"`;

/** The prompt with no secret, `<private>` text or lone surrogate in it. The same prompt gives the same bytes. */
export function redacted(prompt: Prompt): Prompt {
  const seen = new Set<string>();
  const clean: Clean = (text) => {
    const result = redactSeen(redact(text, seen), seen);
    // The API refuses an empty text block.
    return result.trim() || !text.trim() ? result : REDACTED;
  };
  const prefix = prompt.anthropicPrefix;
  const vendorParts = prefix && { tools: prefix.tools, system: prefix.system, messages: prefix.messages };
  // In the order of reading, so that a secret that is named early is also removed where it is repeated bare.
  return {
    anthropicPrefix: prefix && { ...prefix, ...asObject(mapTexts(vendorParts, clean)) },
    system: clean(prompt.system),
    context: clean(prompt.context),
    turns: prompt.turns.map(({ role, text }) => ({ role, text: clean(text) })),
    schema: prompt.schema,
  };
}
