import { Document, isMap, isScalar, parseDocument, visit } from 'yaml';
import { plainLines, plainYaml } from '../base/files.js';
import { asObject, type JsonObject } from '../base/json.js';

/** A file that a person has to mend. Its message completes "<path> ...". */
export class BrokenFile extends Error {}

function split(content: string): { document: Document; body: string } {
  const text = plainLines(content).trimStart();
  if (!/^---[ \t]*\n/.test(text)) return { document: new Document({}), body: text.trim() };
  const closing = /\n(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(text);
  if (!closing) throw new BrokenFile('has front matter with no closing "---"');
  const yaml = plainYaml(text.slice(3, closing.index));
  const document: Document = parseDocument(yaml, { logLevel: 'silent', prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw new BrokenFile(
      `has broken front matter at line ${yaml.slice(0, error.pos[0]).split('\n').length} (${error.code})`,
    );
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
    const old = document.get(key, true);
    // A tag such as !!binary would not fit the new value.
    if (isScalar(old)) delete old.tag;
    if (value !== undefined)
      document.set(key, isScalar(old) && typeof value !== 'object' ? value : document.createNode(value));
    else if (document.has(key)) document.delete(key);
  }
  // Spread over lines, a string with "---" in it would not be read back as it was.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && node.value.includes('\n')) node.type = 'QUOTE_DOUBLE';
    },
  });
  return `---\n${document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedMinMultiLineLength: Infinity }).trim()}\n---\n\n${body}\n`;
}
