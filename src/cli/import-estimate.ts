import { createReadStream } from 'node:fs';
import type { OutputOf } from '../api/operations/index.js';
import type { Sink } from '../ingest/formats/format.js';
import { exportSession } from '../ingest/formats/opencode-database.js';
import { parseTranscript } from '../ingest/parse.js';
import { SessionCost } from '../learn/session-cost.js';
import { plural } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { iso } from '../util/time.js';
import type { ImportFile } from './import-files.js';

export interface Estimate {
  engine: 'rules' | 'model';
  hasModel: boolean;
  transcripts: number;
  /** What a model would take. A pipe can be read only once, and is not counted. */
  tokens: number;
  dailyTokens: number;
}

/** Reads the file as the daemon would, and stores nothing. One that is no transcript costs nothing. */
async function tokensFor({ path, session }: ImportFile): Promise<number> {
  const cost = new SessionCost();
  const sink: Sink = {
    facts: {},
    add: ({ tools, copied, speaker = null, timestamp = iso(0), ...message }) =>
      cost.add({
        ...message,
        speaker,
        timestamp,
        rewound: 0,
        pk: 0,
        digest: '',
        copied: copied ? 1 : 0,
        tools: tools ? JSON.stringify(tools) : null,
      }),
    skip: () => undefined,
    countUnknown: () => undefined,
  };
  try {
    await parseTranscript(session ? exportSession(path, session) : createReadStream(path), { isLocal: true }, sink);
  } catch (error) {
    if (!(error instanceof DreamdError)) throw error;
  }
  return cost.tokens;
}

export async function estimateFor(
  { engine, spend }: OutputOf<'status.get'>,
  files: ImportFile[],
  { model }: { model?: boolean },
): Promise<Estimate> {
  const transcripts = files.filter(({ kind }) => kind === 'transcript' || kind === 'stream');
  let tokens = 0;
  for (const file of transcripts) if (file.kind !== 'stream') tokens += await tokensFor(file);
  return {
    engine: model ? 'model' : 'rules',
    hasModel: engine === 'model',
    transcripts: transcripts.length,
    tokens,
    dailyTokens: spend.dailyTokens,
  };
}

export function estimateLines({ engine, transcripts, tokens, dailyTokens }: Estimate): string[] {
  const days =
    dailyTokens > 0 && tokens > dailyTokens ? `, or ${Math.ceil(tokens / dailyTokens)} days at the daily cap` : '';
  return [
    `Estimate: a model would take about ${tokens.toLocaleString('en')} tokens for ${plural(transcripts, 'transcript')}${days}.`,
    engine === 'model'
      ? 'The model reads them in the background. "dreamd status" shows how many sessions wait.'
      : 'Rules read them, at no cost. Add --model to have the model read them.',
  ];
}
