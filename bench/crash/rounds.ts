import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN_PATH } from '../../src/agents/launch.js';
import { type Client, findDaemon } from '../../src/client/client.js';
import { type Home, homeOf } from '../../src/config/home.js';
import { digest } from '../../src/util/ids.js';
import { audit, interruptedIn } from './audit.js';
import { Eraser } from './eraser.js';
import { Ledger } from './ledger.js';
import { Load, type Random } from './load.js';

/** A kill comes after up to this many acknowledged writes and milliseconds, so a slow machine does as much work. */
const MOMENT = { writes: 60, ms: 30, erasureMs: 15 };
const START_TIMEOUT_MS = 60_000;
/** One round in this many also kills the next start, which is when a changeset is being recovered. */
const KILLED_STARTS = 4;
/** One round in this many holds its kill back until an erasure has begun. */
const KILLED_ERASURES = 2;

export interface Plan {
  root: string;
  rounds: number;
  seed: number;
  /** Runs between a kill and the restart. */
  afterKill?: (home: Home, round: number) => void;
}

export interface Outcome {
  acknowledged: number;
  cutOff: number;
  /** The erasures that answered, and whose text was then looked for. */
  erasures: number;
  /** In how many rounds the kill fell inside each kind of work. */
  interrupted: Record<string, number>;
  problems: string[];
}

function seeded(seed: string): Random {
  let draws = 0;
  return (below) => Number.parseInt(digest(`${seed} ${draws++}`, 8), 16) % below;
}

function launch(home: Home) {
  const env = {
    HOME: home.root,
    DREAMD_HOME: home.root,
    DREAMD_PORT: '0',
    DREAMD_LOG_LEVEL: 'error',
    DREAMD_DREAM_SCHEDULE: 'off',
    DREAMD_EXTRACT_IDLE: '20ms',
  };
  const child = spawn(process.execPath, [BIN_PATH, 'serve'], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  return {
    async ready(): Promise<Client> {
      for (
        const deadline = performance.now() + START_TIMEOUT_MS;
        child.exitCode === null && performance.now() < deadline;
        await sleep(20)
      ) {
        const client = await findDaemon(home);
        if (client) return client;
      }
      throw new Error('The daemon did not start again.');
    },
    /** Returns whether it was still running. */
    kill: async (): Promise<boolean> => child.kill('SIGKILL') && (await exited)[1] === 'SIGKILL',
  };
}

/** Resumed jobs and queued dreams have to end before the files can be compared with the journal. */
async function comeToRest(client: Client): Promise<string[]> {
  for (const deadline = performance.now() + START_TIMEOUT_MS; performance.now() < deadline; await sleep(20)) {
    const { items } = await client.call('dreams.list', { limit: 2 });
    const { sessions } = await client.call('status.get', {});
    if (sessions.failed > 0) return ['an extraction has failed for good'];
    if (sessions.waiting === 0 && items.every(({ finishedAt }) => finishedAt !== null)) return [];
  }
  return ['queued work does not end'];
}

/** Each round loads the daemon of one home, kills it at a seeded moment, starts it again and checks all that it holds. */
export async function crashRounds({ root, rounds, seed, afterKill }: Plan): Promise<Outcome> {
  const [home, ledger, moments] = [homeOf({ DREAMD_HOME: root }), new Ledger(), seeded(`moments ${seed}`)];
  const eraser = new Eraser(home, seeded(`erasures ${seed}`));
  const load = new Load(ledger, seeded(`load ${seed}`), eraser);
  const interrupted: Record<string, number> = { start: 0 };
  const problems: string[] = [];
  let [startedAt, daemon] = [performance.now(), launch(home)];
  try {
    let client = await daemon.ready();
    let startMs = performance.now() - startedAt;
    for (let round = 1; round <= rounds && problems.length === 0; round++) {
      const running = load.run(client);
      await Promise.race([ledger.after(1 + moments(MOMENT.writes)), running]);
      const isAimed = moments(KILLED_ERASURES) === 0;
      if (isAimed) {
        await Promise.race([eraser.next(), running]);
        // An erasure first waits for the posts of its session.
        while (eraser.isWaiting && !interruptedIn(home).erasure) await sleep(1);
      }
      await sleep(moments(isAimed ? MOMENT.erasureMs : MOMENT.ms));
      const found = (await daemon.kill()) ? [] : ['the daemon ended by itself'];
      found.push(...(await running));
      for (const [work, was] of Object.entries(interruptedIn(home))) interrupted[work] = (interrupted[work] ?? 0) + was;
      afterKill?.(home, round);
      if (moments(KILLED_STARTS) === 0) {
        daemon = launch(home);
        // Most of a start is the loading of modules.
        await sleep((startMs * (70 + moments(30))) / 100);
        await daemon.kill();
        interrupted.start = (interrupted.start ?? 0) + 1;
      }
      [startedAt, daemon] = [performance.now(), launch(home)];
      client = await daemon.ready();
      startMs = performance.now() - startedAt;
      found.push(...(await comeToRest(client)), ...ledger.settle(await load.read(client)), ...audit(home));
      found.push(...(await eraser.check(client)));
      problems.push(...found.map((problem) => `round ${round}: ${problem}`));
    }
  } finally {
    await daemon.kill();
  }
  return { acknowledged: ledger.acknowledged, cutOff: ledger.cutOff, erasures: eraser.answered, interrupted, problems };
}
