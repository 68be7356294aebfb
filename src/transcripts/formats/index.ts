import { anthropic, openai } from './chat.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import type { DocumentFormat, LineFormat } from './format.js';
import { own } from './own.js';

/** In the order in which they are tried. */
export const LINE_FORMATS: LineFormat[] = [claudeCode, codex];
export const DOCUMENT_FORMATS: DocumentFormat[] = [own, anthropic, openai];

export const FORMAT_NAMES = [...LINE_FORMATS, ...DOCUMENT_FORMATS].map((format) => format.name);
