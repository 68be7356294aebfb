// Replays Claude Code transcripts call by call, through `fit` and through plain dropping of the oldest turns.
// npm run bench:window [-- --samples <folder of .jsonl files> --window <tokens> ...]
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { usableWindow } from '../../src/compaction/tokens.js';
import { count, tableRow } from '../speed/figures.js';
import { noScore, replayWithDropping, replayWithFit, type Score, tokensOf } from './replay.js';
import { readSamples } from './samples.js';
import { measureSpeed } from './speed.js';

const DEFAULT_FOLDER = fileURLToPath(new URL('../../../shared/transcripts/samples/claude-code', import.meta.url));

const { samples: folder, window: windows } = parseArgs({
  options: {
    samples: { type: 'string', default: DEFAULT_FOLDER },
    window: { type: 'string', multiple: true, default: ['32000', '200000'] },
  },
}).values;
const samples = existsSync(folder) ? readSamples(folder).filter(({ calls }) => calls.length > 0) : [];
if (samples.length === 0) {
  console.error(`There are no Claude Code transcripts in ${folder}. Name a folder with --samples.`);
  process.exit(1);
}

const percent = (part: number, whole: number): string => (whole ? `${((100 * part) / whole).toFixed(1)}%` : '');
const cellsOf = (score: Score): string[] => [
  count(score.sent),
  percent(score.cached, score.sent),
  String(score.modelCalls),
  percent(score.present, score.typed),
  percent(score.presentChars, score.typedChars),
];

function printRow(name: string, window: number, fit: Score, dropping: Score, overflows: boolean): void {
  const others = cellsOf(dropping);
  const isAhead = fit.presentChars > dropping.presentChars && fit.cached / fit.sent > dropping.cached / dropping.sent;
  const verdict = overflows ? (isAhead ? 'holds' : 'missed') : 'no overflow';
  const cells = cellsOf(fit).map((cell, at) => `${cell} / ${others[at]}`);
  console.log(`| ${[name, count(window), ...cells, verdict].join(' | ')} |`);
}

console.log(
  'Each cell: fit / dropping the oldest turns. To hold, fit has more of the words and a higher cache share.\n',
);
console.log("| Transcript | Window | Tokens sent | Cache share | Model calls | User's messages | User's words | |");
console.log('|---|---|---|---|---|---|---|---|');
for (const window of windows.map(Number)) {
  const totals = [noScore(), noScore()] as const;
  for (const sample of samples) {
    const scores = [await replayWithFit(sample, window), await replayWithDropping(sample, window)] as const;
    const overflows = tokensOf(sample.messages.slice(0, sample.calls.at(-1)?.length)) > usableWindow(window);
    printRow(sample.name, window, ...scores, overflows);
    for (const side of overflows ? ([0, 1] as const) : [])
      for (const key of Object.keys(totals[side]) as (keyof Score)[]) totals[side][key] += scores[side][key];
  }
  if (totals[0].sent > 0) printRow('All that overflow', window, ...totals, true);
}

console.log('\n| Work | Median | Baseline | Reach | |\n|---|---|---|---|---|');
for (const figure of await measureSpeed(samples)) console.log(tableRow(figure));
