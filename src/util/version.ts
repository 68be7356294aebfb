import { readFileSync } from 'node:fs';

/** src/ or dist/, whichever is running. */
export const CODE_ROOT = new URL('../', import.meta.url);
export const PACKAGE_ROOT = new URL('../', CODE_ROOT);

export const VERSION: string = JSON.parse(readFileSync(new URL('package.json', PACKAGE_ROOT), 'utf8')).version;
