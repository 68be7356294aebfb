import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { messageOf } from '../../../util/errors.js';
import { makeFolder, readText, writeAtomically } from '../../../util/files.js';
import { type HubFile, listModelFiles, readModelFile } from '../hub.js';

/** The hash of each file as it was downloaded. It is written last, so a folder without it is not complete. */
const MANIFEST = 'dreamd-files.json';

export async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

const hasHash = async (path: string, sha256: string | undefined): Promise<boolean> =>
  existsSync(path) && (await hashFile(path)) === sha256;

/** The runtime silently loads corrupt weights, so each load checks the hashes. */
async function stateOf(folder: string): Promise<'missing' | 'damaged' | 'whole'> {
  const manifest = readText(join(folder, MANIFEST));
  if (manifest === null) return 'missing';
  try {
    for (const [path, sha256] of Object.entries(z.record(z.string(), z.string()).parse(JSON.parse(manifest))))
      if (!(await hasHash(join(folder, path), sha256))) return 'damaged';
    return 'whole';
  } catch {
    return 'damaged';
  }
}

async function save(repo: string, file: HubFile, path: string, report: (progress: string) => void): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  process.once('exit', () => rmSync(partial, { force: true }));
  makeFolder(dirname(path));
  let size = 0;
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of readModelFile(repo, file.path, process.env)) {
      size += chunk.length;
      report(`downloading ${file.path}, ${Math.floor((100 * size) / file.size)}%`);
      yield chunk;
    }
  }
  await pipeline(counted, createWriteStream(partial));
  if (size !== file.size || (file.sha256 && !(await hasHash(partial, file.sha256))))
    throw new Error(`${file.path} did not arrive as the hub lists it`);
  renameSync(partial, path);
}

async function download(repo: string, folder: string, report: (progress: string) => void): Promise<void> {
  const hashes: Record<string, string> = {};
  for (const file of await listModelFiles(repo, process.env)) {
    const path = join(folder, file.path);
    if (!(await hasHash(path, file.sha256))) await save(repo, file, path, report);
    hashes[file.path] = await hashFile(path);
  }
  writeAtomically(join(folder, MANIFEST), JSON.stringify(hashes));
}

/** Returns the model's folder. One that is whole needs no network, and is never updated. */
export async function fetchModel(repo: string, cache: string, report: (progress: string) => void): Promise<string> {
  const folder = join(cache, repo);
  const state = await stateOf(folder);
  if (state === 'whole') return folder;
  report('downloading');
  try {
    await download(repo, folder, report);
  } catch (error) {
    const failed = state === 'damaged' ? `its copy in ${folder} is damaged, and a new download` : 'its download';
    throw new Error(`${failed} failed: ${messageOf(error)}`);
  }
  return folder;
}
