import { readFileSync } from 'node:fs';
import { plainLines } from '../util/files.js';
import { CODE_ROOT } from '../util/version.js';

/** The text of `src/<folder>/prompts/<name>.md`. */
export const loadPrompt = (name: string, folder: string): string =>
  plainLines(readFileSync(new URL(`${folder}/prompts/${name}.md`, CODE_ROOT), 'utf8')).trim();
