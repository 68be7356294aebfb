import { statSync } from 'node:fs';
import { DreamdError } from '../base/errors.js';
import type { Client } from '../client/client.js';
import { plural } from '../text/strings.js';
import type { ImportFile } from './import-files.js';

export interface Estimate {
  engine: 'rules' | 'model';
  hasModel: boolean;
  transcripts: number;
  /** What a model would take. It errs high, since a file holds more than its messages, and some may have been read. */
  tokens: number;
  dailyTokens: number;
}

const BYTES_PER_TOKEN = 4;
const COMPRESSION = 8;
/** The instructions, the notes in view and the answer. */
const TOKENS_PER_CALL = 3000;
const BYTES_PER_CALL = 60_000;

function tokensFor({ path }: ImportFile): number {
  const bytes = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) * (/\.(?:gz|zst)$/.test(path) ? COMPRESSION : 1);
  return Math.ceil(bytes / BYTES_PER_TOKEN) + Math.ceil(bytes / BYTES_PER_CALL) * TOKENS_PER_CALL;
}

export async function estimateFor(
  client: Client,
  files: ImportFile[],
  { model }: { model?: boolean },
): Promise<Estimate> {
  const { engine, spend } = await client.call('status.get', {});
  const hasModel = engine === 'model';
  if (model && !hasModel)
    throw new DreamdError(
      'invalid_request',
      '--model needs a model, and none is set.',
      'Set model.provider, or leave it out.',
    );
  const transcripts = files.filter(({ kind }) => kind !== 'memory' && kind !== 'working file');
  const tokens = transcripts.reduce((sum, file) => sum + tokensFor(file), 0);
  return {
    engine: model ? 'model' : 'rules',
    hasModel,
    transcripts: transcripts.length,
    tokens,
    dailyTokens: spend.dailyTokens,
  };
}

export function estimateLines({ engine, transcripts, tokens, dailyTokens }: Estimate): string[] {
  const days =
    dailyTokens > 0 && tokens > dailyTokens ? `, or ${Math.ceil(tokens / dailyTokens)} days at the daily cap` : '';
  return [
    `Estimate: a model would take up to about ${tokens.toLocaleString('en')} tokens for ${plural(transcripts, 'transcript')}${days}.`,
    engine === 'model'
      ? 'The model reads them in the background. "dreamd status" shows how many sessions wait.'
      : 'Rules read them, at no cost. Add --model to have the model read them.',
  ];
}
