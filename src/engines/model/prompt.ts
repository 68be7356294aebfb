import { readFileSync } from 'node:fs';
import { plainLines } from '../../base/files.js';

/** The text of prompts/<name>.md, in the folder of the module whose `import.meta.url` is `beside`. */
export const prompt = (name: string, beside = import.meta.url): string =>
  plainLines(readFileSync(new URL(`prompts/${name}.md`, beside), 'utf8')).trim();
