import { parse, patch } from '@decimalturn/toml-patch';
import { asObject, type JsonObject } from '../../util/json.js';
import { type KeyPath, lineEndOf, type Syntax } from './syntax.js';

function patched(text: string, at: KeyPath, change: (table: JsonObject, key: string) => void): string {
  const config: JsonObject = parse(text);
  const table = at.slice(0, -1).reduce((parent, key) => {
    parent[key] ??= {};
    return asObject(parent[key]);
  }, config);
  change(table, String(at.at(-1)));
  return patch(text, config);
}

/** A table of strings and lists of strings, as Codex itself writes a server. JSON's strings are valid TOML. */
function withTable(text: string, at: KeyPath, value: JsonObject): string {
  const eol = lineEndOf(text);
  const written = (item: unknown): string =>
    Array.isArray(item) ? `[${item.map(written).join(', ')}]` : JSON.stringify(item);
  const lines = [`[${at.join('.')}]`, ...Object.entries(value).map(([key, item]) => `${key} = ${written(item)}`)];
  return (text.trim() ? text.replace(/(\r?\n)?$/, eol + eol) : text) + lines.join(eol) + eol;
}

export const tomlSyntax: Syntax = {
  parse: (text) => parse(text),

  set(text, at, value) {
    try {
      const appended = withTable(text, at, asObject(value));
      parse(appended);
      return appended;
    } catch {
      // The table is there already, or its parent is an inline table, which nothing may extend from outside.
      return patched(text, at, (table, key) => Object.assign(table, { [key]: value }));
    }
  },

  remove: (text, at) => patched(text, at, (table, key) => Reflect.deleteProperty(table, key)),
};
