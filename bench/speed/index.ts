// Each figure of speed and size beside its baseline: npm run bench -- [--scale 0.1] [--profile FOLDER] [ROW...]
import { availableParallelism, cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { contextAtRest, contextDuringDream, contextDuringImport } from './context.js';
import { dreamGrowth } from './dream.js';
import { type Figure, tableRow } from './figures.js';
import { handOver } from './hand-over.js';
import { idle, start } from './idle.js';
import { ingestCost } from './ingest.js';
import { Lab } from './lab.js';
import { hasRealFiles } from './transcripts.js';

const ROWS: Record<string, (lab: Lab) => Promise<Figure[]>> = {
  context: contextAtRest,
  import: contextDuringImport,
  dreaming: contextDuringDream,
  ingest: ingestCost,
  hook: handOver,
  dream: dreamGrowth,
  start,
  idle,
};

function readScale(text: string): number {
  if (Number(text) >= 0.01) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0.01.');
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[rows...]', 'run only these').choices(Object.keys(ROWS)))
  .option('--scale <share>', 'multiply every size by this', readScale, 1)
  .option('--profile <folder>', 'write a CPU profile of each measured daemon there')
  .parse();
const { scale, profile } = command.opts<{ scale: number; profile?: string }>();
if (process.platform !== 'linux')
  command.error('This benchmark reads memory and CPU time from /proc, so it needs Linux.');

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]}`);
if (!hasRealFiles) console.log('There are no real transcripts in ../shared, so generated ones stand in.');
console.log('\n| Work | Measured | Baseline | Reach | |\n|---|---|---|---|---|');

const lab = new Lab(scale, profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`] : []);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => lab.close().finally(() => process.exit(1)));
try {
  for (const [name, measure] of Object.entries(ROWS)) {
    if (command.args.length > 0 && !command.args.includes(name)) continue;
    for (const figure of await measure(lab)) {
      console.log(tableRow(figure));
      if (figure.holds === false) process.exitCode = 1;
    }
    await lab.stopServers();
  }
} finally {
  await lab.close();
}
