import { DreamdError, messageOf } from './errors.js';
import { LIMITS, MORE_HEAP } from './limits.js';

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

export const tooDeep = (): DreamdError =>
  new DreamdError('too_deep', `The JSON is nested over ${LIMITS.jsonDepth} levels deep.`, 'Flatten it.');

export const brokenJson = (where = ''): DreamdError =>
  new DreamdError(
    'invalid_json',
    `The JSON is broken${where} or cut off.`,
    'Check that all of it was sent, and that quotes inside strings are escaped.',
  );

/** Refuses what would overflow the stack or the heap once it is parsed. */
function assertAffordable(text: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === '}' || char === ']') depth--;
    else if (char === ',') values++;
    else if (char === '{' || char === '[') {
      values++;
      if (++depth > LIMITS.jsonDepth) throw tooDeep();
    }
  }
  if (values <= LIMITS.jsonValues) return;
  const limit = LIMITS.jsonValues.toLocaleString('en-US');
  throw new DreamdError('too_large', `The JSON is over the limit of ${limit} values in one piece.`, MORE_HEAP);
}

/** Its errors never quote the text, which may hold a secret. In a piece of a longer text, they name no position. */
export function parseJson(text: string, isWhole = true): unknown {
  assertAffordable(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = isWhole && /at position (\d+)/.exec(messageOf(error))?.[1];
    throw brokenJson(position && Number(position) < text.trimEnd().length ? ` at character ${position}` : '');
  }
}
