// Joins the modules of each of the daemon's two threads. Node 20 spends about a millisecond on each module that it loads.
import { resolve } from 'node:path';
import { build } from 'vite';

/** One finds files from its own place. The other's class is shared with the command line, which tests for it. */
const KEPT_APART = [resolve('dist/util/version.js'), resolve('dist/util/errors.js')];

for (const entry of ['writer-thread', 'daemon'])
  await build({
    configFile: false,
    logLevel: 'warn',
    build: {
      ssr: `dist/daemon/${entry}.js`,
      outDir: 'dist/daemon',
      emptyOutDir: false,
      rolldownOptions: { external: KEPT_APART, output: { chunkFileNames: `${entry}-[name].js`, comments: false } },
    },
    ssr: { external: true },
  });
