import type { Note } from '../../notes/note.js';
import { claimOfNote } from '../compare/claim-index.js';
import { pairOf, type Verdicts } from '../compare/compare.js';
import type { Statement } from '../proposal.js';
import { confirm } from './confirm.js';
import type { Outcome, WorkingSet } from './working-set.js';

/** The lesson on the same command and error. */
const lessonOnSameFailure = (notes: WorkingSet, { symptom, commands }: Statement): Note | undefined =>
  symptom && commands?.length
    ? notes.all().find((note) => note.author === 'agent' && note.body.startsWith(symptom))
    : undefined;

/** Keeps an agent's lesson, unless a note says it already. It never changes a note of the person's. */
export function keepObservation(notes: WorkingSet, statement: Statement, verdicts: Verdicts): Outcome {
  const duplicate =
    lessonOnSameFailure(notes, statement) ??
    notes.near(claimOfNote(statement)).find((note) => !note.pending && verdicts.of(pairOf(statement, note)) === 'same');
  if (duplicate) {
    if (duplicate.author === 'agent') confirm(notes, duplicate, statement);
    return { ids: [duplicate.id] };
  }
  const lesson = notes.create(statement);
  const target = notes.current(statement.target);
  if (target) notes.remove(target, { kind: 'replace', note: target, by: lesson });
  return { ids: [lesson.id] };
}
