import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig, type Plugin } from 'vitest/config';
import { parseCLI } from 'vitest/node';

/** These run with DREAMD_TEST_SLOW=1, or when they are named. The rest must take under five minutes on two cores. */
export const SLOW_FILES = [
  // Real programs, real histories and installs.
  'test/e2e/install.test.js',
  'test/e2e/real-agents.test.js',
  'test/e2e/samples.test.js',
  'test/llm/llama-cpp.test.js',
  'test/llm/real-programs.test.js',
  // Crashes, faults and races.
  'test/dream/lock.test.js',
  'test/e2e/crash.test.js',
  'test/e2e/faults.test.js',
  'test/erasure/races.test.js',
  'test/llm/faults.test.js',
  // Large or random input.
  'test/api/limits.test.js',
  'test/compaction/model.test.js',
  'test/compaction/properties.test.js',
  'test/fuzz/notes.test.js',
  'test/fuzz/text.test.js',
  'test/fuzz/transcripts.test.js',
  'test/ingest/large.test.js',
  'test/sync/random.test.js',
  // Many processes.
  'test/agents/connect.test.js',
  'test/agents/watching.test.js',
  'test/cli/process.test.js',
  'test/cli/setup.test.js',
  'test/sync/remotes.test.js',
  'test/sync/team.test.js',
  'test/sync/transports.test.js',
  // A browser. One file of these, page.test.js, is quick.
  'test/web/access.test.js',
  'test/web/dreams.test.js',
  'test/web/editor.test.js',
  'test/web/model.test.js',
  'test/web/races.test.js',
  'test/web/review.test.js',
  'test/web/safety.test.js',
  'test/web/scale.test.js',
  'test/web/sessions.test.js',
  'test/web/undo.test.js',
  'test/web/wiki.test.js',
];

const sayWhatWasLeftOut: Plugin = {
  name: 'say-what-was-left-out',
  configureVitest: ({ vitest }) =>
    vitest.onClose(() =>
      console.log(
        `Left out ${SLOW_FILES.length} slow files (crashes, fuzzing, large input, real programs, most browser tests). To run all: DREAMD_TEST_SLOW=1 npm test`,
      ),
    ),
};

export default defineConfig(() => {
  const namesFiles = parseCLI(['vitest', ...process.argv.slice(2)]).filter.length > 0;
  const isQuick = process.env.DREAMD_TEST_SLOW !== '1' && !namesFiles;
  return {
    plugins: isQuick ? [sayWhatWasLeftOut] : [],
    test: {
      exclude: [...configDefaults.exclude, ...(isQuick ? SLOW_FILES : [])],
      // Loading the source again for each file takes about two seconds, so a quick run loads it once in each worker.
      // A test must therefore leave modules and the process as it found them, and a support module must set no hook.
      isolate: !isQuick,
      // Vitest leaves one core free, which on two cores would run one file at a time.
      maxWorkers: Math.max(2, availableParallelism() - 1),
      // Tests start real daemons, so the limits only catch a hang.
      testTimeout: 120_000,
      hookTimeout: 60_000,
      expect: { poll: { timeout: 20_000, interval: 25 } },
      // The SDK reads its custom headers from the process, whatever environment a daemon is given.
      env: { TZ: 'UTC', ANTHROPIC_CUSTOM_HEADERS: '' },
    },
  };
});
