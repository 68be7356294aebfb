import { quoted } from '../format.js';
import { ApiError, call, type Memory } from './api.js';

/** The fields that a person decides on. A pin or a new quote raises the revision too, but changes none of these. */
const CONTENT_FIELDS = [
  'body',
  'name',
  'description',
  'cues',
  'type',
  'when',
  'paths',
  'commands',
  'errors',
  'project',
  'subagent',
  'conflictsWith',
  'mayReplace',
] as const;

const ATTEMPTS = 3;

const contentOf = (memory: Memory | undefined): string =>
  JSON.stringify(CONTENT_FIELDS.map((field) => memory?.[field]));

/** Undefined for a memory that is gone. */
const readAgain = ({ id }: Memory): Promise<Memory | undefined> =>
  call('memories.get', { id }).catch((error: ApiError) => {
    if (error.code !== 'not_found') throw error;
    return undefined;
  });

function refusal(shown: Memory, latest: Memory | undefined): ApiError {
  const message = `This memory was ${latest ? 'changed' : 'removed'} in the meantime, so nothing was done.`;
  if (!latest) return new ApiError('not_found', message);
  const hint = latest.body === shown.body ? 'Read it again, then retry.' : `It now says ${quoted(latest.body)}.`;
  return new ApiError('revision_mismatch', message, hint);
}

/**
 * Runs `write` only while the memories still say what the page showed, so that nobody shares, accepts or loses text that
 * they have not seen. `write` is given their revisions, and is tried again if nothing but a revision has changed.
 */
export async function writeIfUnchanged<Result>(
  shown: [Memory, ...Memory[]],
  write: (revision: number | undefined, otherRevision: number | undefined) => Promise<Result>,
): Promise<Result> {
  let latest: (Memory | undefined)[] = shown;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    try {
      return await write(latest[0]?.revision, latest[1]?.revision);
    } catch (error) {
      if (!['revision_mismatch', 'not_found'].includes((error as ApiError).code)) throw error;
    }
    latest = await Promise.all(shown.map(readAgain));
    for (const [at, memory] of shown.entries())
      if (contentOf(memory) !== contentOf(latest[at])) throw refusal(memory, latest[at]);
  }
  throw refusal(shown[0], latest[0]);
}
