import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { type Env, type Home, prepareHome } from '../config/home.js';
import { DreamdError } from '../util/errors.js';
import { readText, readTextExactly } from '../util/files.js';
import { digest } from '../util/ids.js';
import { replaceFile } from '../util/replace-file.js';
import { type AgentAdapter, type ConfigFile, isPlugin, type PluginFile } from './adapters/adapter.js';
import { ADAPTERS, type Agent } from './adapters/index.js';
import { type Entry, hasEntry, parseConfig, withEntries, withoutEntries } from './config-files/edit.js';
import { type Connection, readConnections, saveConnection } from './connections.js';
import { hookCommandInPlugin } from './launch.js';

export interface FileChange {
  path: string;
  /** Null if the file does not exist. */
  before: string | null;
  after: string | null;
  /** What is added to it, or removed. */
  entries: Entry[];
}

/** Each file once, since the hooks and the server may share one. */
function filesOf(adapter: AgentAdapter, home: Home, env: Env): (ConfigFile | PluginFile)[] {
  const hooks = adapter.hooks(home, env);
  const server = adapter.server(home, env);
  if (isPlugin(hooks) || hooks.path !== server.path) return [hooks, server];
  return [{ path: hooks.path, entries: [...hooks.entries, ...server.entries] }];
}

function planAdding(file: ConfigFile | PluginFile): FileChange {
  const { path } = file;
  const before = readTextExactly(path);
  if (!isPlugin(file)) {
    const config = parseConfig(path, before ?? '');
    const entries = file.entries.filter((entry) => !hasEntry(config, entry));
    return { path, before, after: withEntries(path, before ?? '', entries), entries };
  }
  if (before && !hookCommandInPlugin(before))
    throw new DreamdError(
      'invalid_settings',
      `${path} was not written by dreamd. Nothing was changed.`,
      'Rename it, then run this again.',
    );
  return { path, before, after: file.content, entries: [] };
}

function planRemoving(file: ConfigFile | PluginFile, connection: Connection | undefined): FileChange {
  const { path } = file;
  const before = readTextExactly(path);
  if (isPlugin(file)) return { path, before, after: hookCommandInPlugin(before ?? '') ? null : before, entries: [] };
  const { entries } = file;
  const record = connection?.files[path];
  const original = record?.backup ? readText(record.backup) : null;
  const originalConfig = parseConfig(path, original ?? '');
  // If nobody has edited the file since `connect`, the backup is restored byte for byte.
  const isUntouched =
    before !== null && record?.written === digest(before) && (original !== null || record.backup === null);
  const canRestore = isUntouched && withoutEntries(path, original ?? '', entries, originalConfig) === (original ?? '');
  const after = canRestore ? original : before && withoutEntries(path, before, entries, originalConfig);
  return { path, before, after, entries };
}

const changesAnything = ({ before, after }: FileChange): boolean => before !== after;

/** Returns the backup's path. A settings file may be a link into a dotfiles folder, and keeps its mode. */
function applyChange({ path, before, after }: FileChange): string | null {
  const backup = before === null ? null : `${path}.dreamd-${new Date().toISOString().replace(/\D/g, '')}.bak`;
  if (backup) writeFileSync(backup, before ?? '', { mode: 0o600, flush: true });
  if (after === null) rmSync(realpathSync(path));
  else replaceFile(path, after);
  return backup;
}

export interface Outcome {
  changes: (FileChange & { backup?: string | null })[];
}

/** All files are read and edited in memory first, so that one that cannot be parsed leaves every one untouched. */
export function connectAgent(agent: Agent, home: Home, env: Env, dryRun: boolean): Outcome {
  const adapter = ADAPTERS[agent];
  const known = readConnections(home)[agent];
  const planned = filesOf(adapter, home, env).map(planAdding).filter(changesAnything);
  if (dryRun || (known && planned.length === 0)) return { changes: planned };

  prepareHome(home);
  // Changing a hook makes its approval outdated. Unchanged hooks keep theirs.
  const approved = known && adapter.approvedHooks?.(home, env);
  const outdated = planned
    .filter(({ before }) => before?.includes('dreamd-hook'))
    .flatMap(({ entries }) => entries.flatMap(({ at }) => approved?.get(String(at[1])) ?? []));
  const changes = planned.map((change) => ({ ...change, backup: applyChange(change) }));
  const files = { ...known?.files };
  for (const { path, after, backup } of changes) {
    // Only the first backup holds the user's original. After a second change it is no longer restored byte for byte.
    const earlier = known?.files[path];
    files[path] = earlier ? { ...earlier, written: '' } : { backup, written: digest(after ?? '') };
  }
  saveConnection(home, agent, {
    // What an agent wrote before it had hooks is left to `import`.
    since: known && (known.transcripts || known.events) ? known.since : new Date().toISOString(),
    transcripts: adapter.transcripts?.root(env),
    events: adapter.events,
    files,
    oldApprovals: [...(known?.oldApprovals ?? []), ...outdated],
  });
  return { changes };
}

export function disconnectAgent(agent: Agent, home: Home, env: Env, dryRun: boolean): Outcome {
  const known = readConnections(home)[agent];
  const planned = filesOf(ADAPTERS[agent], home, env)
    .map((file) => planRemoving(file, known))
    .filter(changesAnything);
  if (dryRun) return { changes: planned };
  const changes = planned.map((change) => ({ ...change, backup: applyChange(change) }));
  if (known) saveConnection(home, agent, undefined);
  return { changes };
}
