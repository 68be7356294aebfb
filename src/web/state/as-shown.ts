import { ApiError, call, type Memory } from './api.js';

/** What a person decides on. A pin or a new quote raises the revision too, but changes none of these. */
const SUBSTANCE = ['body', 'name', 'description', 'cues', 'type', 'project', 'subagent', 'conflictsWith'] as const;

const ATTEMPTS = 3;

const substanceOf = (memory: Memory): string => JSON.stringify(SUBSTANCE.map((field) => memory[field]));

/** Runs `write` only while the memory says what the page showed, so that no words are shared, accepted or lost unseen. */
export async function ifAsShown<Result>(
  shown: Memory,
  write: (ifRevision: number) => Promise<Result>,
): Promise<Result> {
  let latest = shown;
  for (let attempt = 0; attempt < ATTEMPTS && substanceOf(latest) === substanceOf(shown); attempt++) {
    try {
      return await write(latest.revision);
    } catch (error) {
      if ((error as ApiError).code !== 'revision_mismatch') throw error;
      latest = await call('memories.get', { id: shown.id });
    }
  }
  throw new ApiError(
    'revision_mismatch',
    'This memory was changed in the meantime, so nothing was done.',
    'Read it again, then retry.',
  );
}
