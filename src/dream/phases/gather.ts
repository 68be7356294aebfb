import type { Embed } from '../../learn/embed.js';
import { isQuoteInMessage } from '../../learn/validate/quotes.js';
import { groupBy } from '../../util/collections.js';
import { findHabitsByRules } from '../habits.js';
import type { Counts } from '../records.js';
import { repositoryCheck } from '../repository-check.js';
import { suggest } from '../suggestions.js';
import { typedMessages } from '../typed-messages.js';
import type { Workspace } from '../workspace.js';

/** Records in the workspace each note that names something missing from its repository, or whose quotes are gone. */
async function findUnconfirmed(work: Workspace): Promise<void> {
  for (const [project, notes] of groupBy(work.notes(), (note) => note.project)) {
    const missingFromRepository = repositoryCheck(work.foldersOf(project), work.checkoutOf(project));
    for (const note of notes) {
      await work.pace();
      const isUnsupported =
        note.evidence.length > 0 && !note.evidence.some((item) => isQuoteInMessage(work.store.db, item));
      const missing = await missingFromRepository(note);
      if (missing) work.unconfirmed.set(note.id, missing);
      else if (isUnsupported) work.unconfirmed.set(note.id, 'its transcript is not on this machine');
    }
  }
}

/** Phase 2. Searches the transcripts for habits and suggestions, unless a model has, and checks what notes rest on. */
export async function gather(work: Workspace, hasModel: boolean, embed: Embed): Promise<Counts> {
  const typed = hasModel ? [] : await typedMessages(work);
  const habits = await findHabitsByRules(work, typed);
  const suggestions = await suggest(work, typed, embed);
  await findUnconfirmed(work);
  return { ...habits, ...suggestions, unconfirmed: work.unconfirmed.size };
}
