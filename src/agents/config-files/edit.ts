import { isDeepStrictEqual } from 'node:util';
import { DreamdError, messageOf } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { asArray, asObject, isObject, type JsonObject } from '../../util/json.js';
import { jsonSyntax } from './json.js';
import type { KeyPath, Syntax } from './syntax.js';
import { tomlSyntax } from './toml.js';

/** One thing that dreamd adds to an agent's settings. */
export interface Entry {
  at: string[];
  value: unknown;
  /** If set, `at` is a list that others share, and this recognises dreamd's item in it. */
  isOwnItem?: (item: unknown) => boolean;
  /**
   * A plain value that the user's own entries may rely on. It is added where it is missing, and never changed or
   * removed.
   */
  isNeededByOthers?: boolean;
}

const syntaxOf = (path: string): Syntax => (path.endsWith('.toml') ? tomlSyntax : jsonSyntax);

const refusal = (path: string, cause: string): DreamdError =>
  new DreamdError('invalid_settings', `${path} ${cause}. Nothing was changed.`, 'Mend the file, then run this again.');

export function parseConfig(path: string, text: string): JsonObject {
  try {
    return syntaxOf(path).parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw refusal(path, `cannot be parsed: ${messageOf(error).trim().split('\n')[0]}`);
  }
}

export const readConfig = (path: string): JsonObject => parseConfig(path, readText(path) ?? '');

export const valueAt = (config: unknown, at: KeyPath): unknown =>
  at.reduce((value: unknown, key) => (typeof key === 'number' ? asArray(value)[key] : asObject(value)[key]), config);

/** Where the entry is in a config, or would be added. */
export function keyPathOf(config: JsonObject, { at, isOwnItem }: Entry): KeyPath {
  if (!isOwnItem) return at;
  const list = asArray(valueAt(config, at));
  return [...at, list.some(isOwnItem) ? list.findIndex(isOwnItem) : list.length];
}

/** Keys that the user added to dreamd's entry, such as `env`, are preserved. */
const merged = (current: unknown, value: unknown): unknown =>
  isObject(current) && isObject(value) ? { ...current, ...value } : value;

/** The part of an entry that is dreamd's: all of it, or only dreamd's hook if the user has added hooks to its group. */
function ownPartOf(config: JsonObject, entry: Entry): { at: KeyPath; value: unknown } {
  const at = keyPathOf(config, entry);
  const hooks = asArray(asObject(valueAt(config, at)).hooks);
  if (hooks.length < 2) return { at, value: entry.value };
  return {
    at: [...at, 'hooks', hooks.findIndex((hook) => entry.isOwnItem?.({ hooks: [hook] }))],
    value: valueAt(entry.value, ['hooks', 0]),
  };
}

export function hasEntry(config: JsonObject, entry: Entry): boolean {
  const { at, value } = ownPartOf(config, entry);
  if (entry.isNeededByOthers) return valueAt(config, at) !== undefined;
  const plain = (item: unknown): unknown => JSON.parse(JSON.stringify(item ?? null));
  return isDeepStrictEqual(plain(valueAt(config, at)), plain(merged(valueAt(config, at), value)));
}

function assertShape(path: string, config: JsonObject, { at, isOwnItem }: Entry): void {
  for (let depth = 1; depth <= at.length; depth++) {
    const value = valueAt(config, at.slice(0, depth));
    const isList = isOwnItem !== undefined && depth === at.length;
    if (value !== undefined && !(isList ? Array.isArray(value) : isObject(value))) {
      throw refusal(
        path,
        `has a "${at.slice(0, depth).join('.')}" that is not ${isList ? 'a list' : 'a table of keys'}`,
      );
    }
  }
}

/** Edits the text after its byte order mark, if it has one. */
function keepingBom(text: string, edit: (text: string) => string): string {
  return text.startsWith('\uFEFF') ? `\uFEFF${edit(text.slice(1))}` : edit(text);
}

/** The file with the entries in place. All else in it stays as it is, comments included. */
export function withEntries(path: string, original: string, entries: Entry[]): string {
  return keepingBom(original, (start) =>
    entries.reduce((text, entry) => {
      const config = parseConfig(path, text);
      if (hasEntry(config, entry)) return text;
      assertShape(path, config, entry);
      const { at, value } = ownPartOf(config, entry);
      const edited = syntaxOf(path).set(text, at, merged(valueAt(config, at), value));
      if (!hasEntry(parseConfig(path, edited), entry)) throw refusal(path, `has "${entry.at[0]}" more than once`);
      return edited;
    }, start),
  );
}

/**
 * The file without the entries. Lists and tables that this leaves empty are removed too, unless they were already
 * there, empty, in `before`, which is the config from before `connect`.
 */
export function withoutEntries(path: string, original: string, entries: Entry[], before: JsonObject): string {
  const syntax = syntaxOf(path);
  return keepingBom(original, (start) =>
    entries.reduce((text, entry) => {
      const config = parseConfig(path, text);
      let { at } = ownPartOf(config, entry);
      const wasTheUsers = typeof entry.value === 'string' && hasEntry(before, entry);
      if (valueAt(config, at) === undefined || wasTheUsers || entry.isNeededByOthers) return text;
      const isOnlyChild = (parent: KeyPath): boolean => Object.keys(valueAt(config, parent) as object).length === 1;
      while (at.length > 1 && isOnlyChild(at.slice(0, -1)) && !isEmptyIn(before, at.slice(0, -1))) at = at.slice(0, -1);
      const edited = syntax.remove(text, at);
      parseConfig(path, edited);
      return edited;
    }, start),
  );
}

function isEmptyIn(config: JsonObject, at: KeyPath): boolean {
  const value = valueAt(config, at);
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}
