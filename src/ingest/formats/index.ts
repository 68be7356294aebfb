import { unique } from '../../util/collections.js';
import { aider } from './aider.js';
import { anthropic, openai } from './chat.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { cursor } from './cursor.js';
import { dreamdFormat } from './dreamd.js';
import type { DocumentFormat, LineFormat, TextFormat } from './format.js';
import { geminiDocument, geminiLines } from './gemini.js';
import { opencode } from './opencode.js';
import { pi } from './pi.js';

/** In the order in which they are tried. */
export const LINE_FORMATS: LineFormat[] = [claudeCode, codex, geminiLines, copilot, pi, cursor];
export const DOCUMENT_FORMATS: DocumentFormat[] = [opencode, geminiDocument, dreamdFormat, anthropic, openai];
export const TEXT_FORMATS: TextFormat[] = [aider];

export const FORMAT_NAMES = unique(
  [...LINE_FORMATS, ...DOCUMENT_FORMATS, ...TEXT_FORMATS].map((format) => format.name),
);
