import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Note } from '../notes/note.js';
import type { Checkout } from '../projects/checkout.js';
import { plainLines, readText } from '../util/files.js';
import { asObject } from '../util/json.js';

const PATH =
  /(?<![\w./:@~$*{}<>\\-])(?:\.\/)?((?:\.?[\w-][\w.-]{0,80}\/){1,12}(?:[\w.-]{0,80}\.[A-Za-z]\w{0,7}\b|(?![\w*{<.-])))(?![\w/*-])|(?<![\w./-])(?:\.\/)?((?:src|lib|scripts|packages|apps|cmd|internal)(?:\/[\w-]{1,80}){1,12})(?![\w/*{-]|\.\w)/g;
/** Without "run", only a colon shows that the word is a script and not one of the tool's own commands. */
const SCRIPT = /\b(?:npm|pnpm|yarn|bun) (?:run |(?=\w+:\w))([A-Za-z][\w:-]*\w)/g;
/** A note that forbids or foresees a path does not claim that it exists. */
const DENIES =
  /\b(?:never (?:commit|create|add|check in)|don'?t (?:commit|create|add|check in)|deleted|removed|gitignored)\b|不要提交|已删除/i;

const isHost = (path: string): boolean => /^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\//.test(path);
/** "Node/Next.js" names two technologies. */
const isPairOfNames = (path: string): boolean =>
  /^[\w.]+\/(?:node|next|vue|nuxt|nest|react|express|d3|three)\.js$/i.test(path);

function scriptsOf(checkout: string): Set<string> | undefined {
  try {
    const manifest = asObject(JSON.parse(plainLines(readText(join(checkout, 'package.json')) ?? '{}')));
    // In a workspace the script may be any package's.
    if (manifest.workspaces || existsSync(join(checkout, 'pnpm-workspace.yaml'))) return undefined;
    return new Set(Object.keys(asObject(manifest.scripts)));
  } catch {
    return undefined;
  }
}

/** Returns a check of the paths and package scripts that a note names, which says what is missing. It only reads. */
export function repositoryCheck(folders: string[], repository: Checkout): (note: Note) => Promise<string | undefined> {
  const checkouts = folders.filter((folder) => existsSync(folder) && statSync(folder).isDirectory());
  const scripts = checkouts.map(scriptsOf);
  const exists = (path: string): boolean => checkouts.some((checkout) => existsSync(join(checkout, path)));
  const isMissing = async (path: string): Promise<boolean> => {
    // With no extension, "cmd/readFile/stat" may as well be a list of words, unless the folder that it would be in is there.
    if (exists(path) || (!/\/$|\.\w+$/.test(path) && !exists(posix.dirname(path)))) return false;
    // It may have been written from within a subfolder.
    const tracked = await repository.files().catch(() => new Set<string>());
    return ![...tracked].some((file) => file.includes(`/${path}`));
  };
  return async ({ body, type }) => {
    if (folders.length === 0 || type === 'reference' || DENIES.test(body)) return undefined;
    const paths = [...body.matchAll(PATH)]
      .map((match) => match[1] ?? match[2] ?? '')
      .filter((path) => !isHost(path) && !isPairOfNames(path) && !path.split('/').includes('..'));
    const namedScripts = [...body.matchAll(SCRIPT)].map((match) => match[1] ?? '');
    if (paths.length + namedScripts.length === 0) return undefined;
    if (checkouts.length === 0) return 'its repository is not on this machine';
    for (const path of paths) if (await isMissing(path)) return `${path} was not found in the repository`;
    const script = namedScripts.find((name) => scripts.every((known) => known && !known.has(name)));
    return script && `package.json has no script "${script}"`;
  };
}
