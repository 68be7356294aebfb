import { type Claim, claimOf } from '../learn/compare/claim.js';
import { ClaimIndex } from '../learn/compare/claim-index.js';
import { resembles } from '../learn/compare/relation.js';
import { findRemarks, type Remark } from '../learn/extractors/rules/corrections.js';
import { findStatements } from '../learn/extractors/rules/statements.js';
import { MAX_TYPED_CHARS } from '../learn/suggest/excerpts.js';
import type { Source } from '../learn/validate/citations.js';
import { overlap } from '../learn/validate/quotes.js';
import type { Database } from '../storage/database.js';
import type { Message } from '../storage/message.js';
import { isAutomated, type Session } from '../storage/sessions.js';
import { compare } from '../util/collections.js';
import type { Workspace } from './orient.js';
import { covers } from './records.js';

const MAX_MESSAGES = 20_000;
/** They are all held in memory. */
const MAX_CHARS = 16_000_000;
const PAGE_MESSAGES = 500;

/** A remark, and where it was typed. */
export interface SaidRemark extends Remark, Source {
  claim: Claim;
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
         NOT (m.copied OR m.rewound) AND s.learn AND m.pk <= s.watermark AND (:all OR s.project IS :project) AS isWanted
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

const shortMessage = (db: Database, pk: number): (Message & { session: number }) | undefined =>
  db.get('SELECT * FROM messages WHERE pk = ? AND length(text) <= ?', pk, MAX_TYPED_CHARS);

const sessionByKey = (db: Database, pk: number): Session =>
  db.get('SELECT * FROM sessions WHERE pk = ?', pk) as Session;

/** The newest messages that a person typed by hand in the dream's scope, oldest first. */
export async function typedMessages(work: Workspace): Promise<Source[]> {
  const { db } = work.store;
  const { sessions } = work.dream;
  const known = new Map<number, Session>();
  const typed: Source[] = [];
  let chars = 0;
  for (const pk of await newestTyped(work)) {
    await work.pace();
    const message = shortMessage(db, pk);
    if (!message) continue;
    const session = known.get(message.session) ?? sessionByKey(db, message.session);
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
