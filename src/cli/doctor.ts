import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AGENTS } from '../agents/adapters/index.js';
import { readConnections } from '../agents/connections.js';
import { type Check, checkAgent, failedCheck } from '../agents/doctor.js';
import { hookWarnings, readSpool } from '../agents/hook-files.js';
import { reachDaemon } from '../client/client.js';
import type { Home } from '../config/home.js';
import { scheduleCautions } from '../config/schedules.js';
import { loadSettings } from '../config/settings.js';
import { plural } from '../text/strings.js';
import { DAMAGE_HINT, damaged } from '../util/errors.js';
import { sizeOf } from '../util/files.js';
import { MINUTE } from '../util/time.js';
import { PACKAGE_ROOT, VERSION } from '../util/version.js';
import { type JsonOption, print } from './terminal.js';

const OPERATIONS_PAGE = fileURLToPath(new URL('docs/operations.md', PACKAGE_ROOT));
const RESTART = 'dreamd stop && dreamd start';

/** SQLite is imported only here, so that `doctor` still runs when its binding does not load. */
async function checkSqlite(): Promise<Check[]> {
  const { connect } = await import('../storage/sqlite.js');
  connect(':memory:').close();
  return [{ subject: 'node', finding: `${process.version} loads SQLite` }];
}

function checkSettings(home: Home): Check[] {
  const cautions = scheduleCautions(loadSettings(home, process.env));
  return ['valid', ...cautions].map((finding) => ({ subject: 'settings', finding }));
}

/** Runs SQLite's integrity check. It reads every page, which is too slow to do at each start of the daemon. */
async function checkDatabase(home: Home): Promise<Check[]> {
  if (!existsSync(home.database)) return [];
  const [{ damageIn, inspect }, { schemaOf }] = await Promise.all([
    import('../storage/sqlite.js'),
    import('../storage/migrations.js'),
  ]);
  if (sizeOf(home.database) === 0) throw damaged(home.database, 'the file is empty');
  const [schema, damage] = inspect(home.database, (sqlite) => [schemaOf(sqlite), damageIn(sqlite)]);
  if (damage) throw damaged(home.database, String(damage));
  return [{ subject: 'database', finding: `schema ${schema}, and its integrity check passes` }];
}

/** Hand-overs that no daemon is there to take, or that a running one has left for over a minute. */
function checkSpool(home: Home, isDaemonUp: boolean): Check[] {
  const ageOf = (name: string): number =>
    Date.now() - (statSync(join(home.spool, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  const stuck = readSpool(home).filter(({ name, value }) => !value?.disabled && (!isDaemonUp || ageOf(name) > MINUTE));
  if (stuck.length === 0) return [];
  const finding = `${plural(stuck.length, 'hand-over')} from hooks waiting in the spool`;
  return [{ subject: 'daemon', finding, fix: isDaemonUp ? RESTART : 'dreamd start' }];
}

async function checkDaemon(home: Home): Promise<Check[]> {
  const subject = 'daemon';
  const client = await reachDaemon(home);
  const spool = checkSpool(home, client !== undefined);
  if (!client && existsSync(home.stopMarker))
    return [{ subject, finding: 'stopped by "dreamd stop", so hooks only spool', fix: 'dreamd start' }, ...spool];
  if (!client) return [{ subject, finding: 'not running; the next hook or "dreamd start" starts it' }, ...spool];
  const { warnings } = await client.call('status.get', {});
  // A failed hook is reported among the checks of its agent.
  const reportedElsewhere = new Set(hookWarnings(home));
  return [
    {
      subject,
      finding: `version ${client.version} at ${client.url}`,
      ...(client.version !== VERSION && { fix: RESTART }),
    },
    ...spool,
    ...warnings
      .filter((warning) => !reportedElsewhere.has(warning))
      .map((finding) => ({ subject, finding, fix: `See "Warnings" in ${OPERATIONS_PAGE}` })),
  ];
}

function checkAgents(home: Home): Check[] {
  const connections = readConnections(home);
  return AGENTS.flatMap((agent) => {
    const connection = connections[agent];
    return connection
      ? checkAgent(agent, connection, home, process.env)
      : { subject: agent, finding: `not connected (dreamd connect ${agent})` };
  });
}

function checkLines({ subject, finding, fix }: Check): string[] {
  const summary = `${subject.padEnd(12)} ${finding.split('\n')[0]}`;
  return fix ? [`FIX ${summary}`, `${' '.repeat(17)}-> ${fix}`] : [`    ${summary}`];
}

export async function doctor(home: Home, options: JsonOption): Promise<void> {
  const steps = [
    ['node', checkSqlite, 'Run "npm rebuild better-sqlite3" in the dreamd folder'],
    ['settings', checkSettings, 'dreamd config'],
    ['database', checkDatabase, DAMAGE_HINT],
    ['daemon', checkDaemon, RESTART],
    ['agents', checkAgents, 'dreamd connect <agent>'],
  ] as const;
  const checks: Check[] = [];
  for (const [subject, check, fix] of steps) {
    try {
      checks.push(...(await check(home)));
    } catch (error) {
      checks.push({ subject, ...failedCheck(error, fix) });
    }
  }
  const ok = checks.every(({ fix }) => fix === undefined);
  print(options, { ok, checks }, () => checks.flatMap(checkLines));
  if (!ok) process.exitCode = 1;
}
