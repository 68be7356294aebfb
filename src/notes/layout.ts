import { byteLength, percentDecode } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { digest } from '../util/ids.js';

// Paths here are relative to memory/, with forward slashes.

/** `project` is null in the user's scope. */
export interface Scope {
  project: string | null;
  subagent: string | null;
}

export const USER_SCOPE: Scope = { project: null, subagent: null };

const KINDS = ['note', 'page', 'tombstone', 'index'] as const;
export type FileKind = (typeof KINDS)[number];

/** What the path of a file under memory/ says about it. */
export interface Place extends Scope {
  kind: FileKind;
  /** The file's name without its ending. */
  name: string;
}

const MAX_NAME_BYTES = 240;
const PLAIN_NAME = /^[\w-]+$/;

const escapeName = (name: string): string =>
  name.replace(
    /[/\\:*?"<>|%\p{Cc}]|^[. ]|[. ]$/gu,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );

/** A name as one path segment. The escaping can be reversed, so a note's scope can be read from its path. */
function folderName(name: string): string {
  if (name.length <= MAX_NAME_BYTES && PLAIN_NAME.test(name)) return name;
  const escaped = escapeName(name);
  if (byteLength(escaped) <= MAX_NAME_BYTES) return escaped;
  throw new DreamdError(
    'invalid_request',
    `A project or subagent name is over ${MAX_NAME_BYTES} bytes.`,
    'Shorten it.',
  );
}

export function scopeFolder({ project, subagent }: Scope): string {
  const folder = project === null ? 'user' : `projects/${folderName(project)}`;
  return subagent === null ? folder : `${folder}/agents/${folderName(subagent)}`;
}

export const sameScope = (a: Scope, b: Scope): boolean => a.project === b.project && a.subagent === b.subagent;

export const scopeOf = ({ project, subagent }: Scope): Scope => ({ project, subagent });

/** The scopes that a reader in `scope` sees: its own, its project's and the user's. */
export function visibleScopes(scope: Scope, only?: 'project' | 'user'): Scope[] {
  const levels: (string | null)[] = [];
  if (only !== 'user' && scope.project !== null) levels.push(scope.project);
  if (only !== 'project') levels.push(null);
  return levels.flatMap((project) => [
    ...(scope.subagent === null ? [] : [{ project, subagent: scope.subagent }]),
    { project, subagent: null },
  ]);
}

export const notePath = (scope: Scope, id: string): string => `${scopeFolder(scope)}/notes/${id}.md`;
export const pagePath = (scope: Scope, name: string): string => `${scopeFolder(scope)}/wiki/${name}.md`;
export const indexPath = (scope: Scope): string => `${scopeFolder(scope)}/MEMORY.md`;
export const tombstonePath = (scope: Scope, hash: string): string => `${scopeFolder(scope)}/forgotten/${hash}`;

export function summaryPath(project: string | null, session: string): string {
  const name = escapeName(session);
  return `${scopeFolder({ project, subagent: null })}/sessions/${byteLength(name) <= MAX_NAME_BYTES ? name : digest(session)}.md`;
}

const MANAGED =
  /^(?:user|projects\/(?<project>[^/]+))(?:\/agents\/(?<subagent>[^/]+))?\/(?:notes\/(?:[^/]+\/)*(?<note>[^/]+)\.(?:md|MD|markdown)|wiki\/(?<page>[^/]+)\.md|forgotten\/(?<tombstone>[0-9a-f]{32})|(?<index>MEMORY)\.md)$/;

const nameIn = (folder: string | undefined): string | null => (folder === undefined ? null : percentDecode(folder));

/** What a path is, or undefined for one that dreamd leaves alone, such as an editor's hidden file. */
export function placeOf(path: string): Place | undefined {
  const groups = /(?:^|\/)\./.test(path) ? undefined : MANAGED.exec(path)?.groups;
  const kind = groups && KINDS.find((name) => groups[name] !== undefined);
  if (!groups || !kind) return undefined;
  return { kind, name: groups[kind] ?? '', project: nameIn(groups.project), subagent: nameIn(groups.subagent) };
}
