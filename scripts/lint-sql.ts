// Refuses SQL in the source outside storage/: tsx scripts/lint-sql.ts [SOURCE FOLDER]
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import ts from 'typescript';

const DRIVER = /^(?:better-sqlite3|node:sqlite)(?:\/|$)/;
/** What `db` is called where it is a variable or a field. */
const DATABASE_NAME = /^(?:db|database|sqlite)$|[a-z](?:Db|Database)$/;
const QUERY_METHODS = new Set(['run', 'get', 'all', 'iterate', 'value', 'insert', 'prepare', 'exec', 'pragma']);

/** Statements and fragments. In small letters only what no sentence would say counts. */
const SQL_TEXT = [
  /\b(?:SELECT|PRAGMA|WHERE|JOIN|HAVING) \S|\bVACUUM\b/,
  /\b(?:(?:INSERT|REPLACE) (?:INTO|OR)|DELETE FROM|UPDATE \S+ SET|(?:ORDER|GROUP) BY|IS (?:NOT )?NULL|ON CONFLICT)\b/,
  /\b(?:CREATE|DROP|ALTER) (?:\w+ )?(?:TABLE|INDEX|TRIGGER|VIEW)\b/,
  /\b(?:AND|OR) (?:NOT )?[a-z][\w.]* (?:[<>!]?=|[<>]|IN \()|\bLIMIT [?:\d]/,
  /^\(?[a-z][\w.]* (?:[<>!]?=|[<>]) (?:\?|:\w+)/,
  /\bselect (?:\* from|count\()|\b(?:from|set) \w+ (?:where \w+ )?= ?[?:]|\binsert into \w+ ?(?:values ?)?\(/i,
];

/** The text of a string or template, with a name in the place of each expression. */
function textOf(node: ts.Node): string | undefined {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (!ts.isTemplateExpression(node)) return undefined;
  return [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('x');
}

function isQueryCall(node: ts.Node): boolean {
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return false;
  const { expression: receiver, name: method } = node.expression;
  const name = ts.isPropertyAccessExpression(receiver) ? receiver.name : receiver;
  return QUERY_METHODS.has(method.text) && ts.isIdentifier(name) && DATABASE_NAME.test(name.text);
}

/** With `import`, `export from`, `import()` or `require()`. */
function isModuleName({ parent }: ts.Node): boolean {
  if (ts.isCallExpression(parent)) return /^import$|require/i.test(parent.expression.getText());
  return ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent) || ts.isExternalModuleReference(parent);
}

function faultOf(node: ts.Node): string | undefined {
  if (isQueryCall(node)) return 'a query on the database';
  const text = textOf(node)?.replace(/\s+/g, ' ');
  if (text === undefined) return undefined;
  if (DRIVER.test(text) && isModuleName(node)) return 'an import of the SQLite driver';
  return SQL_TEXT.some((pattern) => pattern.test(text)) ? 'SQL text' : undefined;
}

function faultsIn(path: string): string[] {
  const source = ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true);
  const faults: string[] = [];
  const visit = (node: ts.Node): void => {
    const fault = faultOf(node);
    if (fault) faults.push(`${path}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1}: ${fault}`);
    ts.forEachChild(node, visit);
  };
  visit(source);
  return faults;
}

const root = process.argv[2] ?? 'src';
const faults = readdirSync(root, { recursive: true, encoding: 'utf8' })
  .filter((name) => /\.[cm]?[jt]sx?$/.test(name) && !name.startsWith(`storage${sep}`))
  .sort()
  .flatMap((name) => faultsIn(join(root, name)));
if (faults.length > 0) {
  console.error(`${faults.join('\n')}\nSQL belongs in ${join(root, 'storage')}, in a function that names the query.`);
  process.exitCode = 1;
}
