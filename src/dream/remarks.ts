import { type Claim, claimOf } from '../learn/compare/claim.js';
import { ClaimIndex } from '../learn/compare/claim-index.js';
import { resembles } from '../learn/compare/sameness.js';
import { findRemarks, type Remark } from '../learn/extractors/rules/corrections.js';
import { findStatements } from '../learn/extractors/rules/statements.js';
import type { Source } from '../learn/validate/citations.js';
import { quotesOverlap } from '../learn/validate/quotes.js';
import type { Workspace } from './workspace.js';

/** A remark, and where it was typed. */
export interface SourcedRemark extends Remark, Source {
  claim: Claim;
}

/** The corrections and asides in typed messages that extraction did not take as statements. */
export async function remarksIn(work: Workspace, typed: Source[]): Promise<SourcedRemark[]> {
  const remarks: SourcedRemark[] = [];
  for (const { session, message } of typed) {
    await work.pace();
    const found = findRemarks(message.text);
    if (found.length === 0) continue;
    const extracted = findStatements(message.text).flatMap((finding) =>
      finding.kind === 'reject' ? [] : finding.quote,
    );
    for (const remark of found.filter(({ quote }) => !extracted.some((other) => quotesOverlap(quote, other))))
      remarks.push({ ...remark, session, message, claim: claimOf(remark.body) });
  }
  return remarks;
}

/** Groups remarks that are nearly the same, with one from each session. */
export async function groupRemarks(work: Workspace, remarks: SourcedRemark[]): Promise<SourcedRemark[][]> {
  const groups: SourcedRemark[][] = [];
  const index = new ClaimIndex<SourcedRemark[]>();
  for (const remark of remarks) {
    await work.pace();
    const group = index
      .near(remark.claim)
      .find((members) => members.slice(0, 3).some(({ claim }) => resembles(claim, remark.claim)));
    if (!group) {
      const created = [remark];
      groups.push(created);
      index.add(created, remark.claim);
    } else if (!group.some(({ session }) => session.pk === remark.session.pk)) {
      group.push(remark);
    }
  }
  return groups;
}
