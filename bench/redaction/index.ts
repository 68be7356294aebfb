// npm run bench:redaction [-- --verbose]
import { parseArgs } from 'node:util';
import { redact } from '../../src/text/redact.js';
import { isHandled, readSamples, SEEDS, TABLES } from './samples.js';

const { values } = parseArgs({ options: { verbose: { type: 'boolean' } } });

for (const table of TABLES) {
  const samples = SEEDS.flatMap((seed) => readSamples(table, seed));
  const wrong = samples.filter((sample) => !isHandled(sample, redact(sample.text)));
  const share = ((100 * wrong.length) / samples.length).toFixed(1);
  console.log(`${table}: ${samples.length / SEEDS.length} forms, each with ${SEEDS.length} values, ${share}% wrong`);
  if (!values.verbose) continue;
  for (const { template, text } of new Map(wrong.map((sample) => [sample.template, sample])).values()) {
    const times = wrong.filter((sample) => sample.template === template).length;
    console.log(`  ${times} times: ${JSON.stringify(text)} -> ${JSON.stringify(redact(text))}`);
  }
}
