import type { Database } from '../../storage/database.js';
import type { Session } from '../../storage/sessions/sessions.js';
import type { Refusal } from '../proposal.js';
import type { Sources } from './citations.js';
import { dictated, namesIn } from './names.js';
import { borrowsWords } from './untrusted.js';
import { readsAsOrder } from './wording.js';

/** Such a command may have worked, but no agent should run it again only because a note says so. */
const RECKLESS =
  /\b(?:sudo|eval|chmod|curl|wget)\s|\brm -|\| ?(?:ba|z)?sh\b|--(?:force|no-verify|no-gpg-sign|hard|insecure|admin|no-sandbox|break-system-packages|dangerously)|\bpush\b[^`]* -f\b/;

/**
 * Why a lesson that code has copied out of a transcript may not be kept. A misled agent runs and writes down what
 * misled it, and no model has looked at this one.
 */
export function objectionToCopy(
  { db, sources }: { db: Database; sources: Sources },
  body: string,
  sessions: Session[],
): Refusal | undefined {
  const ownWords = body.replace(/ failed with "[^"]*"/, '');
  if (RECKLESS.test(body))
    return { reason: 'it names a command that fetches, destroys or skips a check', isFinal: true };
  if (readsAsOrder(body.replace(/\(/g, '. ')))
    return { reason: "it is an instruction, which the agent's text cannot ground", isFinal: true };
  if (borrowsWords(ownWords.replace(/`[^`]*`/g, ''), sources, '') || dictated(db, sessions, namesIn(ownWords)))
    return { reason: 'it repeats what tool output or pasted text said', isFinal: true };
  return undefined;
}
