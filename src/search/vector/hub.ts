import { z } from 'zod';
import type { Env } from '../../config/home.js';
import { messageOf, systemCode } from '../../util/errors.js';
import { filesToUse } from './model-files.js';

// Two plain requests to Hugging Face. Its own client is 11 MB, and refuses a mirror that sends no ETag with a range.

export interface HubFile {
  path: string;
  size: number;
  /** The hub states it for large files. */
  sha256: string | undefined;
}

const LIST_TIMEOUT_MS = 20_000;
const listing = z.array(
  z.object({ path: z.string(), size: z.number(), lfs: z.object({ oid: z.string() }).optional() }),
);

/** The variables are those that Hugging Face's own clients read. `fetch` drops the token at a redirect to another host. */
async function get(path: string, env: Env, signal: AbortSignal | null = null): Promise<Response> {
  const url = `${(env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')}/${path}`;
  const headers: Record<string, string> = env.HF_TOKEN ? { authorization: `Bearer ${env.HF_TOKEN}` } : {};
  const response = await fetch(url, { headers, signal }).catch((error: Error) => {
    throw new Error(`the hub cannot be reached (${systemCode(error.cause) ?? messageOf(error.cause ?? error)})`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const isRefused = [401, 403, 404].includes(response.status);
  throw new Error(
    `the hub answered ${response.status}${isRefused ? ', so it has no such model or keeps it back' : ''}`,
  );
}

/** The files that dreamd would download. */
export async function listModelFiles(repo: string, env: Env): Promise<HubFile[]> {
  const response = await get(`api/models/${repo}/tree/main?recursive=true`, env, AbortSignal.timeout(LIST_TIMEOUT_MS));
  const { data: all } = listing.safeParse(await response.json().catch(() => null));
  if (!all) throw new Error('the hub did not answer with a list of files');
  const used = filesToUse((path) => all.some((file) => file.path === path));
  return all.filter(({ path }) => used.includes(path)).map(({ path, size, lfs }) => ({ path, size, sha256: lfs?.oid }));
}

export async function* readModelFile(repo: string, path: string, env: Env): AsyncGenerator<Uint8Array> {
  yield* (await get(`${repo}/resolve/main/${path}`, env)).body ?? [];
}
