// Recall through the HTTP API: tsx bench/recall/quality.ts [set...]
import { withDaemon } from '../daemon.js';
import { loadChecker } from './sets.js';

const checker = await loadChecker();
const named = process.argv.slice(2);
await withDaemon(Date.now, async (_, home) => {
  for (const name of named.length > 0 ? named : checker.listSets()) {
    console.log(`${checker.formatResult(await checker.scoreSet(home.root, name, checker.readSet(name)))}\n`);
  }
});
