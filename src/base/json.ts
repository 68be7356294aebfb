import { DreamdError, messageOf } from './errors.js';
import { LIMITS } from './limits.js';

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asText = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > LIMITS.jsonDepth) return true;
  }
  return false;
}

/** Its errors never quote the text, which may hold a secret. */
export function parseJson(text: string): unknown {
  if (nestsTooDeep(text)) {
    throw new DreamdError('too_deep', `The JSON is nested over ${LIMITS.jsonDepth} levels deep.`, 'Flatten it.');
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const where = position && Number(position) < text.trimEnd().length ? ` at character ${position}` : '';
    throw new DreamdError(
      'invalid_json',
      `The JSON is broken${where} or cut off.`,
      'Check that all of it was sent, and that quotes inside strings are escaped.',
    );
  }
}
