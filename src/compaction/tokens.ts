import { byteLength } from '../text/strings.js';
import { asObject, isObject } from '../util/json.js';
import { type ApiMessage, type Block, blocksOf } from './conversation.js';

const MAX_OUTPUT_RESERVE = 20_000;
const MESSAGE_TOKENS = 6;
const BLOCK_TOKENS = 6;
const IMAGE_TOKENS = 1600;
const PIXELS_PER_TOKEN = 750;
const PAGE_TOKENS = 2500;
const PAGE_BYTES = 50_000;

export const usableWindow = (window: number): number => Math.floor(window - Math.min(MAX_OUTPUT_RESERVE, window / 4));

/** Four ASCII characters make a token, and so does one Chinese character. */
export const estimateTextTokens = (text: string): number => Math.ceil((1.5 * byteLength(text) - 0.5 * text.length) / 4);

export const estimateJsonTokens = (value: unknown): number =>
  value === undefined ? 0 : estimateTextTokens(JSON.stringify(value));

/** The start of a text that takes at most this many tokens, cut between characters. */
export function truncateToTokens(text: string, tokens: number): string {
  let head = text.slice(0, Math.max(0, tokens * 4));
  while (head && estimateTextTokens(head) > tokens)
    head = head.slice(0, Math.max(0, Math.floor((head.length * tokens) / estimateTextTokens(head))));
  return head.replace(/[\uD800-\uDBFF]$/, '');
}

/** The API scales a large image down. Only a PNG has its size at a fixed place. */
function imageTokens({ data }: Block): number {
  if (typeof data !== 'string' || !data.startsWith('iVBORw0KGgo')) return IMAGE_TOKENS;
  const header = Buffer.from(data.slice(0, 32), 'base64');
  if (header.length < 24 || header.toString('latin1', 12, 16) !== 'IHDR') return IMAGE_TOKENS;
  return Math.min(IMAGE_TOKENS, Math.ceil((header.readUInt32BE(16) * header.readUInt32BE(20)) / PIXELS_PER_TOKEN));
}

function documentTokens(source: Block): number {
  if (source.type === 'content') return contentTokens(source);
  if (typeof source.data !== 'string') return PAGE_TOKENS;
  if (source.type === 'text') return estimateTextTokens(source.data);
  const pdf = Buffer.from(source.data, 'base64').toString('latin1');
  // A PDF that compresses its objects does not show its pages.
  return PAGE_TOKENS * (pdf.match(/\/Type\s?\/Page\b/g)?.length ?? Math.ceil(pdf.length / PAGE_BYTES));
}

const fieldTokens = (value: unknown): number => (typeof value === 'string' ? estimateTextTokens(value) : 0);

function blockTokens(block: Block): number {
  switch (block.type) {
    case 'text':
      return fieldTokens(block.text);
    case 'thinking':
      // The signature holds the whole of the thinking, of which the text may be a summary.
      return Math.max(fieldTokens(block.thinking), fieldTokens(block.signature));
    case 'tool_use':
      return BLOCK_TOKENS + fieldTokens(block.id) + fieldTokens(block.name) + estimateJsonTokens(block.input);
    case 'tool_result':
      return fieldTokens(block.tool_use_id) + contentTokens(block);
    case 'image':
      return imageTokens(asObject(block.source));
    case 'document':
      return documentTokens(asObject(block.source)) + fieldTokens(block.title) + fieldTokens(block.context);
    default: {
      // The result of a server's tool may hold a document, some levels down.
      const { content, cache_control: _, ...rest } = block;
      const inner = Array.isArray(content) ? content : [content];
      return inner.reduce(
        (sum, item) => sum + (isObject(item) ? blockTokens(item) : estimateJsonTokens(item)),
        estimateJsonTokens(rest),
      );
    }
  }
}

function contentTokens(holder: ApiMessage | Block): number {
  if (typeof holder.content === 'string') return BLOCK_TOKENS + estimateTextTokens(holder.content);
  let sum = 0;
  for (const block of blocksOf(holder)) sum += BLOCK_TOKENS + blockTokens(asObject(block));
  return sum;
}

export const estimateTokens = (message: ApiMessage): number => MESSAGE_TOKENS + contentTokens(message);
