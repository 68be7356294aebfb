import type { z } from 'zod';
import type { MemoryStore } from '../notes/store.js';
import { readSummary, type SessionRef, TASK_LABEL } from '../notes/summary-file.js';
import { clip } from '../text/strings.js';
import type { taskSchema } from './extractors/answer.js';
import { isRefusal, type Refusal } from './proposal.js';
import { objectionToReport } from './validate/body.js';
import { citedBy } from './validate/citations.js';
import type { ValidationContext } from './validate/context.js';
import { unsourced } from './validate/names.js';
import { secretIn } from './validate/wording.js';

// A task record is a few lines on one piece of work, in its session's summary.

export type TaskProposal = z.output<typeof taskSchema>;

export interface Task {
  /** The title, then a labelled line for each part. */
  text: string;
  /** It takes the place of the session's last record. */
  continues: boolean;
}

const MAX_PART_CHARS = 600;
const MAX_FILES = 5;
const MAX_CUES = 8;
const QUOTE_CHARS = 200;

export const tasksOf = (store: MemoryStore, session: SessionRef): string[] =>
  readSummary(store, session).flatMap(({ label, text }) => (label === TASK_LABEL ? text : []));

/** Checks a record as a lesson is checked. It is kept whole or not at all. */
export function validateTask(context: ValidationContext, proposal: TaskProposal): Task | Refusal {
  const cited = citedBy(proposal.evidence, context.sources);
  if (isRefusal(cited)) return cited;
  const { title, cause, outcome, dropped, next, continues } = proposal;
  const prose = [title, cause, outcome, dropped, next].flatMap((part) => part || []);
  if (!title.trim() || !outcome.trim()) return { reason: 'its title or outcome is empty' };
  if (prose.some((part) => part.length > MAX_PART_CHARS))
    return { reason: `a part is over ${MAX_PART_CHARS} characters` };
  const objection = secretIn(prose.join('\n')) ?? objectionToReport(context, prose.join('\n'), cited);
  if (objection) return objection;

  const sessions = cited.map(({ session }) => session);
  const occurs = (name: string): boolean => !secretIn(name) && unsourced(context.db, sessions, [name]) === undefined;
  const numbers = proposal.commit?.match(/\b[0-9a-f]{7,40}\b|\d+/g) ?? [];
  const source = cited.find(({ message }) => message.origin !== 'tool') ?? cited[0];
  const parts = {
    Cause: cause,
    Outcome: outcome,
    Dropped: dropped,
    Next: next,
    Files: proposal.files.slice(0, MAX_FILES).filter(occurs).join(', '),
    Commit: numbers.length > 0 && numbers.every(occurs) ? clip(proposal.commit ?? '', 40) : '',
    Cues: proposal.cues
      .slice(0, MAX_CUES)
      .map((cue) => clip(cue, 40))
      .filter((cue) => !secretIn(cue))
      .join(', '),
    Source: source && `"${clip(source.quote, QUOTE_CHARS)}" (message ${source.message.id})`,
  };
  const lines = Object.entries(parts).flatMap(([label, text]) =>
    text ? `${label}: ${clip(text, MAX_PART_CHARS)}` : [],
  );
  return { text: [clip(title, MAX_PART_CHARS), ...lines].join('\n'), continues };
}

/** A session's records after more of it was read. */
export function withTasks(known: string[], added: Task[]): string[] {
  const kept = added[0]?.continues ? known.slice(0, -1) : known;
  return [...kept, ...added.map(({ text }) => text)];
}
