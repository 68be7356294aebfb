import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Env } from '../config/home.js';
import type { Note } from '../notes/note.js';
import { containsAllSentences, sentenceKeysOf, sentenceSetOf } from '../text/sentence-set.js';
import { lastResult, memoize } from '../util/collections.js';
import { systemCode } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isWithin } from '../util/paths.js';
import type { AgentAdapter } from './adapters/adapter.js';

const MAX_FILE_BYTES = 256 * 1024;
const IMPORT = /(?<=^|\s)@([\w./-]+\.md)\b/g;

/** A file that cannot be read says nothing, so its rules are served. */
function textOf(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? (readText(path) ?? '') : '';
  } catch (error) {
    if (systemCode(error)) return '';
    throw error;
  }
}

/** Claude Code asks before it loads a file from outside its folder, so those do not count. Nor does a path in code. */
function importsOf(path: string, text: string, cwd: string): string[] {
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  return [...prose.matchAll(IMPORT)]
    .map(([, name = '']) => resolve(dirname(path), name))
    .filter((file) => isWithin(cwd, file));
}

const sentencesIn = lastResult(sentenceSetOf);
const keysOfNote = memoize((note: Note) => sentenceKeysOf(note.body));

/** A test for the notes that an agent's own instruction files already hold. Undefined if it loads none in this folder. */
export function heldByInstructions(
  adapter: AgentAdapter,
  folder: string,
  env: Env,
): ((note: Note) => boolean) | undefined {
  if (!existsSync(folder)) return undefined;
  const cwd = realpathSync(folder);
  const texts = new Map(adapter.instructionFiles(cwd, env).map((path) => [path, textOf(path)]));
  const imported = adapter.followsImports ? [...texts].flatMap(([path, own]) => importsOf(path, own, cwd)) : [];
  for (const path of imported) if (!texts.has(path)) texts.set(path, textOf(path));
  const text = Buffer.from([...texts.values()].join('\n\n'))
    .subarray(0, adapter.instructionBytes)
    .toString();
  if (!text.trim()) return undefined;
  const sentences = sentencesIn(text);
  return (note) => containsAllSentences(sentences, keysOfNote(note));
}
