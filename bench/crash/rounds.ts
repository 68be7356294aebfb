import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN_PATH } from '../../src/agents/launch.js';
import { type Client, findDaemon } from '../../src/client/client.js';
import { type Home, homeOf } from '../../src/config/home.js';
import { digest } from '../../src/util/ids.js';
import { yieldToEventLoop } from '../../src/util/time.js';
import { audit, KINDS_OF_WORK, type Work, workUnderWay } from './audit.js';
import { Eraser, type ErasureKind } from './eraser.js';
import { Ledger } from './ledger.js';
import { Load, type Random } from './load.js';

/** A kill comes after up to this many acknowledged writes and milliseconds, so a slow machine does as much work. */
const KILL_AFTER = { writes: 60, ms: 30, erasureMs: 3 };
const START_TIMEOUT_MS = 60_000;
/** One round in this many also kills the next start, which is when a changeset is being recovered. */
const KILLED_STARTS = 4;
/** One round in this many aims its kill at a stage of an erasure. Those rounds take the stages in rotation. */
const KILLED_ERASURES = 2;
const AIMS: { kind: ErasureKind; stage: Work }[] = [
  { kind: 'note', stage: 'scrub of the tables of notes' },
  { kind: 'session', stage: 'scrub of the whole database' },
  { kind: 'note', stage: 'purge of a note' },
  { kind: 'session', stage: 'erasure of a session' },
];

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
    wasKilled: (): boolean => child.killed,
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

/** Each round loads the daemon of one home, kills it at a seeded time, starts it again and checks all that it holds. */
export async function crashRounds({ root, rounds, seed, afterKill }: Plan): Promise<Outcome> {
  const home = homeOf({ DREAMD_HOME: root });
  const ledger = new Ledger();
  const random = seeded(`moments ${seed}`);
  const eraser = new Eraser(home, seeded(`erasures ${seed}`));
  const load = new Load(ledger, seeded(`load ${seed}`), eraser);
  const interrupted: Record<string, number> = Object.fromEntries(['start', ...KINDS_OF_WORK].map((work) => [work, 0]));
  const problems: string[] = [];
  let aimedRounds = 0;
  let startedAt = performance.now();
  let daemon = launch(home);
  try {
    let client = await daemon.ready();
    let startMs = performance.now() - startedAt;
    for (let round = 1; round <= rounds && problems.length === 0; round++) {
      const running = load.run(client, daemon.wasKilled);
      await Promise.race([ledger.after(1 + random(KILL_AFTER.writes)), running]);
      const aim = random(KILLED_ERASURES) === 0 ? AIMS[aimedRounds++ % AIMS.length] : undefined;
      if (aim) {
        await Promise.race([eraser.next(aim.kind), running]);
        while (eraser.isWaiting && !workUnderWay(home).includes(aim.stage)) await yieldToEventLoop();
      }
      await sleep(random(aim ? KILL_AFTER.erasureMs : KILL_AFTER.ms));
      const found = (await daemon.kill()) ? [] : ['the daemon ended by itself'];
      found.push(...(await running));
      for (const work of workUnderWay(home)) interrupted[work] = (interrupted[work] ?? 0) + 1;
      afterKill?.(home, round);
      if (random(KILLED_STARTS) === 0) {
        daemon = launch(home);
        // Most of a start is the loading of modules.
        await sleep((startMs * (70 + random(30))) / 100);
        await daemon.kill();
        interrupted.start = (interrupted.start ?? 0) + 1;
      }
      startedAt = performance.now();
      daemon = launch(home);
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
