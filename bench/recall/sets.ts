import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Client } from '../../src/client/client.js';

export interface BenchMessage {
  id: string;
  role: 'user' | 'assistant';
  speaker?: string;
  content: string;
  timestamp: string;
}

export interface Haystack {
  id: string;
  sessions: { id: string; messages: BenchMessage[] }[];
  questions: { q: string; evidence: string[] }[];
}

export interface SetResult {
  recall10: number;
  session5: number;
  strayHits: number;
}

/** The module that comes with the recall sets. */
export interface Checker {
  listSets(): string[];
  readSet(name: string): Haystack[];
  scoreSet(home: string, name: string, haystacks: Haystack[]): Promise<SetResult>;
  formatResult(result: SetResult): string;
}

/** The sets may not be passed on, so they live outside the repository. */
export const SETS_FOLDER = process.env.RECALL_SETS ?? fileURLToPath(new URL('../../../shared/recall', import.meta.url));

export function loadChecker(): Promise<Checker> {
  const path = resolve(SETS_FOLDER, 'check.mjs');
  if (!existsSync(path)) throw new Error(`${path} is missing. Set RECALL_SETS to the folder with the recall sets.`);
  return import(pathToFileURL(path).href);
}

export async function postHaystack(
  client: Client,
  project: string,
  { sessions }: Pick<Haystack, 'sessions'>,
): Promise<void> {
  for (const { id, messages } of sessions) {
    await client.call('transcripts.post', { session: `${project}.${id}`, project, extract: false, messages });
  }
}
