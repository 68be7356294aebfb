import { Document, isMap, parseDocument } from 'yaml';
import { plainLines, plainYaml } from '../base/files.js';
import { asObject, type JsonObject } from '../base/json.js';

/** A file that a person has to mend. Its message completes "<path> ...". */
export class BrokenFile extends Error {}

function split(content: string): { document: Document; body: string } {
  const text = plainLines(content).trimStart();
  if (!/^---[ \t]*\n/.test(text)) return { document: new Document({}), body: text.trim() };
  const closing = /\n(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(text);
  if (!closing) throw new BrokenFile('has front matter with no closing "---"');
  const document: Document = parseDocument(plainYaml(text.slice(3, closing.index)), { logLevel: 'silent' });
  const [error] = document.errors;
  if (error) throw new BrokenFile(`has broken front matter at line ${error.linePos?.[0].line ?? 1} (${error.code})`);
  if (document.contents !== null && !isMap(document.contents))
    throw new BrokenFile('has front matter that is not "key: value" lines');
  return { document, body: text.slice(closing.index + closing[0].length).trim() };
}

export function readFrontMatter(content: string): { fields: JsonObject; body: string } {
  const { document, body } = split(content);
  try {
    return { fields: asObject(document.toJS()), body };
  } catch {
    throw new BrokenFile('has front matter with an alias that cannot be resolved');
  }
}

/** Sets the given keys, and removes those that are undefined. Other keys and comments of `previous` survive. */
export function writeFrontMatter(fields: JsonObject, body: string, previous = ''): string {
  const { document } = split(previous);
  for (const [key, value] of Object.entries(fields)) {
    if (value !== undefined) document.set(key, value);
    else if (document.has(key)) document.delete(key);
  }
  return `---\n${document.toString({ lineWidth: 0, blockQuote: false }).trim()}\n---\n\n${body}\n`;
}
