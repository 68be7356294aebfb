import { type Claim, claimOf } from '../learn/compare/claim.js';
import { ClaimIndex } from '../learn/compare/claim-index.js';
import { resembles } from '../learn/compare/relation.js';
import { findRemarks, type Remark } from '../learn/extractors/rules/corrections.js';
import { findStatements } from '../learn/extractors/rules/statements.js';
import { MAX_TYPED_CHARS } from '../learn/suggest/excerpts.js';
import type { Source } from '../learn/validate/citations.js';
import { overlap } from '../learn/validate/quotes.js';
import { findShortMessage, newestTypedPks } from '../storage/messages/dreams.js';
import { sessionByPk } from '../storage/sessions/dreams.js';
import { isAutomated, type Session } from '../storage/sessions.js';
import { compare } from '../util/collections.js';
import type { Workspace } from './orient.js';
import { covers } from './records.js';

const MAX_MESSAGES = 20_000;
/** They are all held in memory. */
const MAX_CHARS = 16_000_000;

/** A remark, and where it was typed. */
export interface SaidRemark extends Remark, Source {
  claim: Claim;
}

/** The newest messages that a person typed by hand in the dream's scope, oldest first. */
export async function typedMessages(work: Workspace): Promise<Source[]> {
  const { db } = work.store;
  const { sessions } = work.dream;
  const known = new Map<number, Session>();
  const typed: Source[] = [];
  let chars = 0;
  for (const pk of newestTypedPks(db, work.dream.scope, MAX_MESSAGES)) {
    await work.pace();
    const message = findShortMessage(db, pk, MAX_TYPED_CHARS);
    if (!message) continue;
    const session = known.get(message.session) ?? sessionByPk(db, message.session);
    if (!session) continue;
    known.set(session.pk, session);
    const isCovered = covers(work.dream, session) && (!sessions || sessions.includes(session.id));
    if (!isCovered || isAutomated(db, session, message)) continue;
    typed.push({ session, message });
    chars += message.text.length;
    if (chars > MAX_CHARS) break;
  }
  return typed.reverse().sort((a, b) => compare(a.message.timestamp, b.message.timestamp));
}

export async function remarksIn(work: Workspace, typed: Source[]): Promise<SaidRemark[]> {
  const remarks: SaidRemark[] = [];
  for (const { session, message } of typed) {
    await work.pace();
    const found = findRemarks(message.text);
    if (found.length === 0) continue;
    const extracted = findStatements(message.text).flatMap((finding) =>
      finding.kind === 'reject' ? [] : finding.quote,
    );
    for (const remark of found.filter(({ quote }) => !extracted.some((other) => overlap(quote, other))))
      remarks.push({ ...remark, session, message, claim: claimOf(remark.body) });
  }
  return remarks;
}

/** Groups remarks that are nearly the same, with one from each session. */
export async function groupRemarks(work: Workspace, remarks: SaidRemark[]): Promise<SaidRemark[][]> {
  const groups: SaidRemark[][] = [];
  const index = new ClaimIndex<SaidRemark[]>();
  for (const remark of remarks) {
    await work.pace();
    const group = index
      .near(remark.claim)
      .find((members) => members.slice(0, 3).some(({ claim }) => resembles(claim, remark.claim)));
    if (!group) {
      groups.push([remark]);
      index.add(groups.at(-1) as SaidRemark[], remark.claim);
    } else if (!group.some(({ session }) => session.pk === remark.session.pk)) group.push(remark);
  }
  return groups;
}
