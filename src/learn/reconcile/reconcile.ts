import type { Retraction } from '../../notes/forgotten.js';
import type { Verdicts } from '../compare/compare.js';
import type { NoteChange } from '../note-changes.js';
import type { Statement } from '../proposal.js';
import { confirm } from './confirm.js';
import { forget } from './forget.js';
import { keepObservation } from './observation.js';
import { keepSaid } from './said.js';
import { type Memory, type Outcome, WorkingSet } from './working-set.js';

export interface Reconciled {
  changes: NoteChange[];
  /** One for each statement. */
  outcomes: Outcome[];
  /** What must not be learned later from sessions that have not arrived yet. */
  disowned: Retraction[];
}

function confirmTarget(notes: WorkingSet, statement: Statement): Outcome {
  const note = notes.current(statement.target);
  return note ? { ids: [confirm(notes, note, statement).id] } : { reason: 'that note was changed in the meantime' };
}

function apply(notes: WorkingSet, statement: Statement, verdicts: Verdicts): Outcome {
  if (statement.op === 'forget') return forget(notes, statement);
  if (statement.op === 'confirm') return confirmTarget(notes, statement);
  if (statement.certainty === 'observation') return keepObservation(notes, statement, verdicts);
  return keepSaid(notes, statement, verdicts);
}

/**
 * Decides what validated statements mean for the notes. It reads and writes nothing, and goes by when things were
 * said, so the order in which sessions arrive makes no difference.
 */
export function reconcile(memory: Memory, statements: Statement[], verdicts: Verdicts): Reconciled {
  if (statements.length === 0) return { changes: [], outcomes: [], disowned: [] };
  const notes = new WorkingSet(memory);
  const outcomes = statements.map((statement) => apply(notes, statement, verdicts));
  return { changes: notes.changes, outcomes, disowned: notes.disowned };
}
