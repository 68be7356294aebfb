import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { daemon, tempFolder } from './daemon.js';

/** A bare repository, with the means to look into it and to change it as someone with git could. */
export function bareRemote() {
  const path = join(tempFolder(), 'remote.git');
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const env = { PATH: process.env.PATH, GIT_DIR: path, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (args, input) =>
    execFileSync('git', [...identity, ...args], { env, input, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  git(['init', '--bare']);

  /** Writes a tree without git's checks on names. A value is a file's text, `{link}`, `{submodule}` or null. */
  function treeOf(old, changes) {
    const rows = old ? git(['ls-tree', '-z', old]).split('\0').filter(Boolean) : [];
    const entries = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, row.indexOf('\t'))]));
    const blob = (text) => git(['hash-object', '-w', '--stdin'], text);
    for (const name of new Set(changes.map(([[first]]) => first))) {
      const inside = changes.filter(([[first]]) => first === name).map(([[, ...rest], value]) => [rest, value]);
      const [rest, value] = inside[0];
      const folder = /^040000 tree (\w+)/.exec(entries.get(name) ?? '')?.[1];
      if (rest.length > 0) entries.set(name, `040000 tree ${treeOf(folder, inside)}`);
      else if (value === null) entries.delete(name);
      else if (value.submodule) entries.set(name, `160000 commit ${'1'.repeat(40)}`);
      else
        entries.set(
          name,
          `${typeof value === 'string' ? '100644' : '120000'} blob ${blob(typeof value === 'string' ? value : value.link)}`,
        );
    }
    return git(['mktree', '-z'], [...entries].map(([name, entry]) => `${entry}\t${name}\0`).join(''));
  }
  const tip = (branch = 'dreamd') => git(['for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`]);

  return {
    path,
    git,
    tip,
    paths: (branch = 'dreamd') => git(['ls-tree', '-r', '-z', '--name-only', branch]).split('\0').filter(Boolean),
    read: (file, branch = 'dreamd') => `${git(['show', `${branch}:${file}`])}\n`,
    /** Every object that it has ever been sent. */
    everything: () => git(['cat-file', '--batch-all-objects', '--batch']),
    commit(files, branch = 'dreamd') {
      const parent = tip(branch);
      const tree = treeOf(
        parent,
        Object.entries(files).map(([file, value]) => [file.split('/'), value]),
      );
      git([
        'update-ref',
        `refs/heads/${branch}`,
        git(['commit-tree', tree, ...(parent ? ['-p', parent] : []), '-m', 'edit']),
      ]);
    },
  };
}

/** A daemon with short ways to sync, edit and review. */
export function syncing(d) {
  const trySync = async () => (await d.post('/v1/sync')).results;
  return {
    ...d,
    trySync,
    async sync() {
      const results = await trySync();
      expect(results.map(({ error }) => error).filter(Boolean)).toEqual([]);
      return results.at(-1);
    },
    edit: (id, fields) => d.patch(`/v1/memories/${id}`, typeof fields === 'string' ? { body: fields } : fields),
    forget: (id) => d.delete(`/v1/memories/${id}`),
    note: (id) => d.get(`/v1/memories/${id}`),
    pending: () => d.all('/v1/memories', { state: 'pending' }),
    active: () => d.bodies({ state: 'active' }),
    settle: (id, keep) => d.post(`/v1/memories/${id}/settle`, { keep }),
    undo: (change, memory) => d.post(`/v1/changes/${change}/revert`, { memory }),
  };
}

export const machine = async (remote, { env, ...options } = {}) =>
  syncing(await daemon({ ...options, env: { DREAMD_SYNC_REMOTE: remote.path, ...env } }));

/** Two machines of one person. */
export async function pair() {
  const remote = bareRemote();
  return { remote, a: await machine(remote), b: await machine(remote) };
}

export async function syncInTurn(...machines) {
  for (const each of machines) await each.sync();
}

/** What sync carries, by path. */
export const carried = (d) =>
  Object.fromEntries(Object.entries(d.memoryFiles()).filter(([path]) => /\/(?:notes|wiki|forgotten)\//.test(path)));
