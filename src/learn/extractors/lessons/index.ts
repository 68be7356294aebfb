import { exclusionReason, type Message } from '../../../storage/messages/types.js';
import type { Proposal } from '../../proposal.js';
import { runsIn } from './commands.js';
import { ownMemoryIn } from './own-memory.js';
import { recoveriesIn } from './recoveries.js';

/** The lessons that `messages` complete. One may have begun in the `earlier` ones, which were read before. */
export function proposeLessons(earlier: Message[], messages: Message[]): Proposal[] {
  const all = [...earlier, ...messages].filter((message) => !exclusionReason(message));
  const runs = runsIn(all);
  const firstNew = messages[0]?.pk ?? 0;
  const isNew = ({ evidence }: Proposal): boolean =>
    runs.some(
      ({ callMessage, resultMessage }) => callMessage.pk === evidence.at(-1)?.message && resultMessage.pk >= firstNew,
    );
  return [...recoveriesIn(all, runs), ...ownMemoryIn(runs)].filter(isNew);
}
