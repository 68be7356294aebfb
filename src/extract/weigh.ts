import type { Reading } from '../engines/engine.js';
import type { Operation } from '../engines/model/operations.js';
import type { Draft } from '../memory/draft.js';
import type { Disowned } from '../memory/forgotten.js';
import { visibleScopes } from '../memory/layout.js';
import type { MemoryStore } from '../memory/store.js';
import type { Message } from '../transcripts/message.js';
import type { Session } from '../transcripts/store.js';
import { evidenceOf, type Sources } from './citations.js';
import { Editor } from './editor.js';
import { bareWords } from './grounds.js';
import { Learner } from './learner.js';
import type { Receipt } from './receipt.js';
import { objectionTo } from './verify.js';

const MAX_OPERATIONS = 25;
const MAX_OVERWRITTEN = 5;

const learnerFor = (store: MemoryStore, draft: Draft, session: Session): Learner =>
  new Learner(store, draft, session, draft.applyTo(store.catalog.notes(visibleScopes(session))));

/** The notes that the message typed before this one taught, for "forget that". */
function taughtJustBefore(store: MemoryStore, draft: Draft, session: Session, message: Message): string[] {
  const sql = "SELECT id FROM messages WHERE session = ? AND pk < ? AND origin = 'human' ORDER BY pk DESC LIMIT 1";
  const previous = store.db.value<string>(sql, session.pk, message.pk);
  return draft
    .applyTo(store.catalog.notes(visibleScopes(session)))
    .filter(
      ({ evidence }) =>
        evidence.length === 1 && evidence[0]?.session === session.id && evidence[0].message === previous,
    )
    .map((note) => note.id);
}

/** Verifies the proposals and drafts their edits. Returns what must not be served or learned again. */
export function weigh(
  store: MemoryStore,
  draft: Draft,
  session: Session,
  messages: Message[],
  proposals: Reading['proposals'],
  receipt: Receipt,
): Disowned[] {
  if (proposals.length === 0) return [];
  const learner = learnerFor(store, draft, session);
  const disowned: Disowned[] = [];
  for (const proposal of proposals) {
    const message = messages.find(({ id }) => id === proposal.message);
    const objection = objectionTo(proposal.quote, message);
    if (objection || !message) {
      receipt.rejected.push({ message: proposal.message, reason: objection ?? '' });
      continue;
    }
    const at = message.timestamp;
    const outcome =
      proposal.op === 'keep'
        ? learner.keep(proposal, [evidenceOf(store.db, { session, message, quote: proposal.quote })])
        : learner.forget(proposal, at, proposal.about ? [] : taughtJustBefore(store, draft, session, message));
    if (proposal.op === 'forget' && proposal.about && !proposal.isCasual && session.subagent === null)
      disowned.push({ kind: 'request', text: proposal.about, at });
    if (proposal.op === 'keep' && 'isReplaced' in outcome) disowned.push({ kind: 'replaced', text: proposal.body, at });
    if ('reason' in outcome) receipt.rejected.push({ message: message.id, reason: outcome.reason });
    else if (outcome.ids.length > 0) {
      (proposal.op === 'keep' ? receipt.kept : receipt.forgotten).push(...outcome.ids);
      if (proposal.op === 'keep' && proposal.onlyToReplace)
        receipt.rejected = receipt.rejected.filter((item) => item.message !== message.id);
    }
  }
  return disowned;
}

/** Verifies a model's operations and drafts their edits. It may cite `earlier` messages as well as those it `read`. */
export function weighOperations(
  store: MemoryStore,
  draft: Draft,
  session: Session,
  { earlier, read }: Record<'earlier' | 'read', Message[]>,
  operations: Operation[],
  receipt: Receipt,
): void {
  const shown = new Map([...earlier, ...read].map((message) => [message.pk, { session, message }]));
  const sources: Sources = {
    find: (pk) => shown.get(pk),
    untrusted:
      operations.length === 0
        ? []
        : [...earlier, ...read].flatMap(({ origin, text }) => (origin === 'tool' ? bareWords(text) : [])),
  };
  const editor = new Editor(store.db, learnerFor(store, draft, session), session, sources, draft.now);
  for (const [at, operation] of operations.entries()) {
    const overwrites = operation.op === 'replace' || operation.op === 'forget';
    const isTooMuch = at >= MAX_OPERATIONS || (overwrites && editor.overwritten >= MAX_OVERWRITTEN);
    const outcome = isTooMuch ? { reason: 'too many changes in one answer' } : editor.apply(operation);
    const message = shown.get(operation.evidence.at(-1)?.message ?? 0)?.message ?? read[0];
    if ('reason' in outcome) receipt.rejected.push({ message: message?.id ?? '', reason: outcome.reason });
    else (operation.op === 'forget' ? receipt.forgotten : receipt.kept).push(...outcome.ids);
  }
  const cited = new Set(operations.flatMap(({ evidence }) => evidence.map(({ message }) => message)));
  const reason = 'the model found nothing lasting in it';
  for (const { pk, id, origin, copied } of read) {
    const isNamed = receipt.rejected.some((item) => item.message === id && item.reason === reason);
    if (origin === 'human' && !copied && !cited.has(pk) && !isNamed) receipt.rejected.push({ message: id, reason });
  }
}
