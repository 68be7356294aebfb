import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import type { Env, Home } from '../config/home.js';
import { DreamdError, messageOf } from '../util/errors.js';
import { readText } from '../util/files.js';
import { asObject } from '../util/json.js';
import { MINUTE } from '../util/time.js';
import { type AgentAdapter, type ConfigFile, isPlugin, type PluginFile } from './adapters/adapter.js';
import { ownCommandIn } from './adapters/common.js';
import { ADAPTERS, type Agent } from './adapters/index.js';
import { keyPathOf, readConfig, valueAt } from './config-files/edit.js';
import type { Connection } from './connections.js';
import { readHookReports } from './hook-files.js';
import { hookCommandInPlugin } from './launch.js';

/** A check with a `fix` has failed. */
export interface Check {
  subject: string;
  finding: string;
  fix?: string;
}

type Finding = Omit<Check, 'subject'>;

export const failedCheck = (error: unknown, fix: string): Finding => ({
  finding: messageOf(error),
  fix: error instanceof DreamdError ? error.hint : fix,
});

const PROBE_TIMEOUT_MS = 5000;
/** Sub-agents start new transcripts during a turn, so one may be this much newer than the last hook. */
const LONGEST_TURN_MS = 120 * MINUTE;

/** Runs a hook command as an agent would: through a shell, and on POSIX without a version manager's PATH. */
function answersProbe(command: string): boolean {
  const input = JSON.stringify({ hook_event_name: 'DreamdProbe' });
  const options = { input, timeout: PROBE_TIMEOUT_MS, reject: false } as const;
  const { stdout } =
    process.platform === 'win32'
      ? execaSync('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', command], options)
      : execaSync(command, { ...options, shell: true, extendEnv: false, env: { PATH: '/usr/bin:/bin' } });
  // There is no output if the shell could not be started.
  return stdout?.trim() === 'dreamd';
}

/** The command that is installed for each event. */
function installedHooks(file: ConfigFile | PluginFile, events: string[]): Map<string, string | undefined> {
  if (isPlugin(file)) {
    const command = hookCommandInPlugin(readText(file.path) ?? '');
    return new Map(events.map((event) => [event, command]));
  }
  const config = readConfig(file.path);
  return new Map(
    file.entries
      .filter(({ at }) => at[0] === 'hooks')
      .map((entry) => [String(entry.at[1]), ownCommandIn(valueAt(config, keyPathOf(config, entry)))]),
  );
}

function areTurnedOff(file: ConfigFile | PluginFile): boolean {
  const config = isPlugin(file) ? {} : readConfig(file.path);
  return config.disableAllHooks === true || asObject(config.hooksConfig).enabled === false;
}

function checkHooks(
  file: ConfigFile | PluginFile,
  events: string[],
  connection: Connection,
  reconnect: string,
): Finding {
  const installed = installedHooks(file, events);
  const missing = events.filter((event) => !installed.get(event));
  if (missing.length > 0) {
    const wereInstalled = missing.some((event) => connection.events?.includes(event));
    const cause = wereInstalled ? 'hooks are missing from' : 'the connection predates hooks that belong in';
    return { finding: `${cause} ${file.path}: ${missing.join(', ')}`, fix: reconnect };
  }
  if (areTurnedOff(file)) return { finding: 'all hooks are turned off', fix: `Turn them on again in ${file.path}` };
  const stale = [...new Set(installed.values())].find((command) => command && !answersProbe(command));
  return stale
    ? { finding: `the hook command is stale and no longer runs: ${stale}`, fix: reconnect }
    : { finding: 'hooks are in place' };
}

function checkServer(file: ConfigFile, reconnect: string): Finding {
  const server = asObject(valueAt(readConfig(file.path), file.entries.at(-1)?.at ?? []));
  const [node, bin] = [server.command ?? [], server.args ?? []].flat().map(String);
  if (!node || !bin) return { finding: `the MCP server is missing from ${file.path}`, fix: reconnect };
  const gone = [node, bin].find((path) => !existsSync(path));
  return gone
    ? { finding: `the MCP server names a stale path: ${gone}`, fix: reconnect }
    : { finding: 'the MCP server is in place' };
}

function checkApproval(adapter: AgentAdapter, { oldApprovals }: Connection, home: Home, env: Env): Finding {
  const approved = adapter.approvedHooks?.(home, env);
  // A hook that is not there cannot be approved, and has a finding of its own.
  const installed = installedHooks(adapter.hooks(home, env), adapter.events);
  const waiting = adapter.events.filter((event) => {
    const hash = approved?.get(event);
    return installed.get(event) && (!hash || oldApprovals.includes(hash));
  });
  if (waiting.length === 0) return { finding: 'hooks are approved' };
  return { finding: `hooks are not yet approved: ${waiting.join(', ')}`, fix: adapter.approval ?? '' };
}

/** Whether an agent has started a transcript since this time. */
function hasTranscriptSince(folder: string | undefined, time: number): boolean {
  if (!folder || !existsSync(folder)) return false;
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.jsonl$/.test(name));
  return names.some((name) => (statSync(join(folder, name), { throwIfNoEntry: false })?.birthtimeMs ?? 0) > time);
}

function checkFiring(agent: Agent, connection: Connection, home: Home): Finding {
  const report = readHookReports(home).get(agent);
  const last = report ? `hooks last fired at ${report.at} (${report.event})` : 'no hook has fired yet';
  if (report?.error)
    return {
      finding: `${last}, and failed: ${report.error}`,
      fix: `Run "dreamd start", and read ${home.log} if that fails`,
    };
  // A transcript that is much newer than the last hook comes from a session in which no hook ran.
  const quietSince = report ? Date.parse(report.at) + LONGEST_TURN_MS : Date.parse(connection.since);
  if (!hasTranscriptSince(connection.transcripts, quietSince)) return { finding: last };
  return {
    finding: `${last}, though a session has run since`,
    fix: ADAPTERS[agent].approval ?? `Restart ${agent}, which reads its hooks at start`,
  };
}

export function checkAgent(agent: Agent, connection: Connection, home: Home, env: Env): Check[] {
  const adapter = ADAPTERS[agent];
  const reconnect = `dreamd connect ${agent}`;
  const checks = [
    () => checkHooks(adapter.hooks(home, env), adapter.events, connection, reconnect),
    adapter.approvedHooks && (() => checkApproval(adapter, connection, home, env)),
    () => checkFiring(agent, connection, home),
    () => checkServer(adapter.server(home, env), reconnect),
  ];
  return checks.flatMap((check) => {
    try {
      return check ? { subject: agent, ...check() } : [];
    } catch (error) {
      return { subject: agent, ...failedCheck(error, reconnect) };
    }
  });
}
