// Each figure of speed and size beside its baseline: npm run bench -- [--scale 0.1] [--homes FOLDER] [ROW...]
import { availableParallelism, cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { duringDream, duringErasure, duringImport, duringManyRules, duringSync } from './busy.js';
import { contextCost } from './context.js';
import { dreamGrowth } from './dream.js';
import { type Figure, tableRow } from './figures.js';
import { extractionGrowth, searchGrowth, statusGrowth } from './growth.js';
import { handOver } from './hand-over.js';
import { idleCpu, idleMemory, start } from './idle.js';
import { ingestCost } from './ingest.js';
import { Lab } from './lab.js';
import { hasRealFiles } from './transcripts.js';

const ROWS: Record<string, (lab: Lab) => Promise<Figure[]>> = {
  dreaming: duringDream,
  erasure: duringErasure,
  sync: duringSync,
  import: duringImport,
  rules: duringManyRules,
  search: searchGrowth,
  context: contextCost,
  status: statusGrowth,
  extraction: extractionGrowth,
  ingest: ingestCost,
  hook: handOver,
  dream: dreamGrowth,
  start,
  idle: idleMemory,
  'idle-cpu': idleCpu,
};
/** `idle-cpu` waits for six minutes, so it runs only when it is named. */
const DEFAULT_ROWS = Object.keys(ROWS).filter((name) => name !== 'idle-cpu');

function readScale(text: string): number {
  if (Number(text) >= 0.01) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0.01.');
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[rows...]', 'run only these').choices(Object.keys(ROWS)))
  .option('--scale <share>', 'multiply every size by this', readScale, 1)
  .option('--homes <folder>', 'keep the homes that are built there, and use those that it has')
  .option('--profile <folder>', 'write a CPU profile of each measured daemon there')
  .parse();
const { scale, homes, profile } = command.opts<{ scale: number; homes?: string; profile?: string }>();
if (process.platform !== 'linux')
  command.error('This benchmark reads memory and CPU time from /proc, so it needs Linux.');

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]}`);
if (!hasRealFiles) console.log('There are no real transcripts in ../shared, so generated ones stand in.');
console.log('\n| Work | Measured | Baseline | Reach | |\n|---|---|---|---|---|');

const rows = new Set(command.args.length > 0 ? command.args : DEFAULT_ROWS);
const nodeArguments = profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`] : [];
const lab = new Lab(scale, nodeArguments, homes && resolve(homes));
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => {
    rows.clear();
    lab.close().finally(() => process.exit(1));
  });
try {
  for (const [name, measure] of Object.entries(ROWS)) {
    if (!rows.has(name)) continue;
    try {
      const figures = await measure(lab);
      for (const figure of figures) console.log(tableRow(figure));
      if (figures.some(({ holds }) => holds === false)) process.exitCode = 1;
    } catch (error) {
      // The other rows still have their figures to give.
      console.error(`The row "${name}" failed.`, error);
      process.exitCode = 1;
    }
    await lab.clear();
  }
} finally {
  await lab.close();
}
