import { compare } from '../base/collections.js';
import type { Statement } from '../engines/engine.js';
import { type Claim, claimOf } from '../engines/rules/claim.js';
import { ClaimIndex } from '../engines/rules/claim-index.js';
import { findCorrections, MAX_CORRECTION_MESSAGE_CHARS } from '../engines/rules/corrections.js';
import { resembles } from '../engines/rules/relation.js';
import { findStatements } from '../engines/rules/statements.js';
import type { Scope } from '../memory/layout.js';
import type { Evidence } from '../memory/note.js';
import type { Message } from '../transcripts/message.js';
import { isAutomated } from '../transcripts/store.js';
import type { Workspace } from './orient.js';
import { covers } from './records.js';

const MAX_MESSAGES = 20_000;
const PAGE_MESSAGES = 500;
export const REPEATS_NEEDED = 3;

/** A sentence that says how to do something, though not in words that extraction would keep. */
export interface Remark extends Scope {
  statement: Statement;
  claim: Claim;
  evidence: Evidence & { at: string };
}

interface Typed extends Pick<Message, 'pk' | 'timestamp' | 'digest'> {
  isWanted: 0 | 1;
}

/** The newest messages that a person typed in the dream's scope, read a page at a time. */
async function newestTyped(work: Workspace): Promise<number[]> {
  const { scope } = work.dream;
  const found: number[] = [];
  let last: Omit<Typed, 'isWanted'> | undefined = { pk: 0, timestamp: '~', digest: '' };
  while (last && found.length < MAX_MESSAGES) {
    await work.pace();
    const page: Typed[] = work.store.db.all(
      `SELECT m.pk, m.timestamp, m.digest,
         NOT m.copied AND s.learn AND NOT s.scripted AND m.pk <= s.watermark AND (:all OR s.project IS :project) AS isWanted
       FROM messages m INDEXED BY messages_typed_by_time JOIN sessions s ON s.pk = m.session
       WHERE m.origin = 'human' AND m.timestamp <= :timestamp AND (m.timestamp < :timestamp OR (m.digest, m.pk) > (:digest, :pk))
       ORDER BY m.timestamp DESC, m.digest, m.pk LIMIT ${PAGE_MESSAGES}`,
      { ...last, all: Number(scope === null), project: scope?.project ?? null },
    );
    for (const { pk, isWanted } of page) if (isWanted) found.push(pk);
    last = page.at(-1);
  }
  return found.slice(0, MAX_MESSAGES);
}

/** From the newest messages that a person typed in the dream's scope, oldest first. */
export async function findRemarks(work: Workspace): Promise<Remark[]> {
  const { db } = work.store;
  const { sessions } = work.dream;
  const remarks: Remark[] = [];
  for (const pk of await newestTyped(work)) {
    await work.pace();
    const message = db.get<Message & Scope & { sessionId: string }>(
      `SELECT m.*, s.id AS sessionId, s.project, s.subagent FROM messages m JOIN sessions s ON s.pk = m.session
       WHERE m.pk = ? AND length(m.text) <= ${MAX_CORRECTION_MESSAGE_CHARS}`,
      pk,
    );
    if (!message || !covers(work.dream, message) || (sessions && !sessions.includes(message.sessionId))) continue;
    const corrections = findCorrections(message);
    if (corrections.length === 0 || isAutomated(db, { scripted: 0 }, message)) continue;
    const extracted = findStatements(message.text).flatMap((finding) =>
      finding.kind === 'reject' ? [] : finding.quote,
    );
    for (const statement of corrections) {
      if (extracted.some((quote) => quote.includes(statement.quote) || statement.quote.includes(quote))) continue;
      const evidence = {
        session: message.sessionId,
        message: message.id,
        quote: statement.quote,
        at: message.timestamp,
      };
      remarks.push({
        project: message.project,
        subagent: message.subagent,
        statement,
        claim: claimOf(statement.body),
        evidence,
      });
    }
  }
  return remarks.reverse().sort((a, b) => compare(a.evidence.at, b.evidence.at));
}

/** Groups remarks that are nearly the same, with one from each session. */
export async function groupRemarks(work: Workspace, remarks: Remark[]): Promise<Remark[][]> {
  const groups: Remark[][] = [];
  const index = new ClaimIndex<Remark[]>();
  for (const remark of remarks) {
    await work.pace();
    const group = index
      .near(remark.claim)
      .find((members) => members.slice(0, 3).some(({ claim }) => resembles(claim, remark.claim)));
    if (!group) {
      groups.push([remark]);
      index.add(groups.at(-1) as Remark[], remark.claim);
    } else if (!group.some(({ evidence }) => evidence.session === remark.evidence.session)) group.push(remark);
  }
  return groups;
}
