import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import type { Client } from '../../src/client/client.js';
import { newNote } from '../../src/notes/note.js';
import { renderNote } from '../../src/notes/note-file.js';
import { writeAtomically } from '../../src/util/files.js';
import { iso } from '../../src/util/time.js';
import { withDaemon } from '../daemon.js';

// Two homes and a local bare repository: how long a sync takes, and the longest that it keeps a request waiting.

const NOTES = Number(process.argv[2] ?? 10_000);
const SCOPE = { project: 'shop', subagent: null };

async function timeSync(title: string, client: Client): Promise<void> {
  const stalls = monitorEventLoopDelay();
  stalls.enable();
  const start = performance.now();
  const [report] = (await client.call('sync.run', {})).results;
  const seconds = (performance.now() - start) / 1000;
  stalls.disable();
  if (!report || report.error) throw new Error(report?.error?.message);
  console.log(
    `${title.padEnd(22)} ${seconds.toFixed(2).padStart(6)} s  longest stall ${(stalls.max / 1e6).toFixed(0).padStart(4)} ms  sent ${report.sent}, received ${report.received}`,
  );
}

const remote = mkdtempSync(join(tmpdir(), 'dreamd-bench-'));
const env = { PATH: process.env.PATH, HOME: remote, DREAMD_SYNC_REMOTE: remote };
execFileSync('git', ['init', '--quiet', '--bare', remote], { env });
try {
  await withDaemon(
    Date.now,
    async (first, home) => {
      for (let at = 0; at < NOTES; at++) {
        const note = newNote(
          SCOPE,
          `Service ${at} belongs to team ${at % 97}, and is deployed weekly.`,
          iso(Date.now()),
        );
        writeAtomically(join(home.memory, note.path), renderNote(note), false);
      }
      while ((await first.call('status.get', {})).memories < NOTES) await new Promise((done) => setTimeout(done, 500));
      await timeSync('First push', first);
      await withDaemon(
        Date.now,
        async (second) => {
          await timeSync('First pull', second);
          await first.call('memories.create', { project: SCOPE.project, body: 'Releases go out on Tuesdays.' });
          await timeSync('Push of one note', first);
          await timeSync('Pull of one note', second);
          await second.call('sync.run', {});
          await timeSync('Nothing to do', second);
        },
        env,
      );
    },
    env,
  );
} finally {
  rmSync(remote, { recursive: true, force: true });
}
