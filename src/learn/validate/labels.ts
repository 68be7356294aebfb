import { type Triggers, triggersOf } from '../../notes/note.js';
import type { Database } from '../../storage/database.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { clip } from '../../text/strings.js';
import { unique } from '../../util/collections.js';
import type { Proposal } from '../proposal.js';
import { unsourced } from './names.js';
import { readsAsOrder, secretIn } from './wording.js';

const CUES = { chars: 40, count: 8 };
const TRIGGERS = { chars: 200, count: 6 };
const WHEN = { chars: 160, count: 1 };

const cleaned = (texts: string[] | undefined, limit: { chars: number; count: number }): string[] =>
  unique((texts ?? []).map((text) => clip(text, limit.chars)))
    .filter((text) => text && !secretIn(text))
    .slice(0, limit.count);

/** A proposal's cues and triggers. One that fails a check is left out, since the note is of use without it. */
export function validLabels(db: Database, proposal: Proposal, sessions: Session[]): Triggers & { cues: string[] } {
  const sourced = (texts: string[] | undefined): string[] =>
    cleaned(texts, TRIGGERS).filter((text) => unsourced(db, sessions, [text]) === undefined);
  return {
    cues: cleaned(proposal.cues, CUES),
    ...triggersOf({
      when: cleaned([proposal.when ?? ''], WHEN).find((text) => !readsAsOrder(text)),
      paths: sourced(proposal.paths),
      commands: sourced(proposal.commands),
      errors: sourced(proposal.errors),
    }),
  };
}
