import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  modify,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { isObject } from '../../util/json.js';
import { lineEndOf, type Syntax } from './syntax.js';

/** The position of a comma that is the next token after `from`, or -1. */
function commaAfter(text: string, from: number): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : -1;
}

export const jsonSyntax: Syntax = {
  parse(text) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    if (error)
      throw new Error(`${printParseErrorCode(error.error)} at line ${text.slice(0, error.offset).split('\n').length}`);
    if (value !== undefined && !isObject(value)) throw new Error('it is not a JSON object');
    return value ?? {};
  },

  set(text, at, value) {
    const eol = lineEndOf(text);
    const source = parseTree(text) ? text : `${text.trim() && text.trimEnd() + eol}{}${eol}`;
    const indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
    return applyEdits(
      source,
      modify(source, at, value, {
        formattingOptions: { eol, insertSpaces: indent[0] === ' ', tabSize: indent.length },
      }),
    );
  },

  // By hand, since jsonc-parser's own removal takes the comments before the value with it.
  remove(text, at) {
    const root = parseTree(text);
    const value = root && findNodeAtLocation(root, at);
    const node = value?.parent?.type === 'property' ? value.parent : value;
    if (!node) return text;
    const siblings = node.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(node) - 1];
    const [start, end] = [node.offset, node.offset + node.length];
    const lead = text.slice(0, start);
    // A line comment before the value needs its line end.
    const before =
      /\/\/[^\n]*\s*$/.test(lead.slice(previous ? previous.offset + previous.length : node.parent?.offset)) &&
      !/^\s*,?[ \t]*\r?\n/.test(text.slice(end))
        ? lead
        : lead.trimEnd();
    const following = commaAfter(text, end);
    if (following !== -1) return before + text.slice(end, following) + text.slice(following + 1);
    const preceding = previous ? commaAfter(text, previous.offset + previous.length) : -1;
    return (preceding === -1 ? before : before.slice(0, preceding) + before.slice(preceding + 1)) + text.slice(end);
  },
};
