import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { run, tempFolder } from './daemon.js';

/**
 * A home on a tmpfs of its own, in a private mount namespace that needs no privilege. Programs get there through
 * `launcher`, and the test through a link. Undefined where the system allows no such namespace.
 */
export async function smallDisk(megabytes) {
  const folder = tempFolder();
  const mount = ['-rm', 'sh', '-c', `mount -t tmpfs -o size=${megabytes}m none "$0" && echo && exec "$1"`, folder];
  if ((await run('unshare', [...mount, 'true'], {})).code !== 0) return undefined;
  const holder = spawn('unshare', [...mount, 'cat']);
  onTestFinished(() => holder.kill());
  await once(holder.stdout, 'data');
  const [inside, home] = [`/proc/${holder.pid}/root${folder}`, join(folder, '.dreamd')];
  mkdirSync(join(inside, '.dreamd'));
  symlinkSync(join(inside, '.dreamd'), home);
  return {
    home,
    launcher: ['nsenter', '--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'],
    /** Leaves about this many bytes free. */
    fill(spare = 0) {
      writeFileSync(join(inside, 'spare'), Buffer.alloc(spare));
      try {
        writeFileSync(join(inside, 'ballast'), Buffer.alloc(megabytes * 2 ** 20));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
      rmSync(join(inside, 'spare'));
    },
    free: () => rmSync(join(inside, 'ballast')),
  };
}
