import { readFileSync } from 'node:fs';
import { plainLines } from '../../base/files.js';
import { CODE_ROOT } from '../../base/version.js';

export const prompt = (name: string, part: 'engines/model' | 'dream/model' | 'fit' = 'engines/model'): string =>
  plainLines(readFileSync(new URL(`${part}/prompts/${name}.md`, CODE_ROOT), 'utf8')).trim();
