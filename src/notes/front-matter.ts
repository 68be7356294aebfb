import { Document, isAlias, isMap, isScalar, type Node, parseDocument, visit } from 'yaml';
import { plainLines, plainYaml } from '../util/files.js';
import { asObject, type JsonObject } from '../util/json.js';

/** A file that a person has to fix. Its message completes "<path> ...". */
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

/** The library reads anchors with these characters, but refuses to write them. */
const writableAnchor = (name: string): string => name.replace(/[\p{Cc}\s]/gu, (odd) => `_${odd.charCodeAt(0)}`);

function makeWritable(node: Node): void {
  if (isAlias(node)) node.source = writableAnchor(node.source);
  else if (node.anchor) node.anchor = writableAnchor(node.anchor);
  // Unquoted, a string with "---" on a line, or one that opens with a no-break space, would not be read back as it was.
  if (isScalar(node) && typeof node.value === 'string' && /[\n\u00a0]/.test(node.value)) node.type = 'QUOTE_DOUBLE';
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
  visit(document, { Node: (_, node) => makeWritable(node) });
  const yaml = document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedMinMultiLineLength: Infinity });
  // `trim` would also take Unicode spaces, which YAML counts as part of a key.
  return `---\n${yaml.replace(/^\n+|(?<!\n)\n+$/g, '')}\n---\n\n${body}\n`;
}
