import { unappliedRequests } from '../storage/messages/extraction.js';
import { markRequestsApplied } from '../storage/sessions/read-positions.js';
import type { Session } from '../storage/sessions/sessions.js';
import type { BulkWork } from '../util/bulk-work.js';
import { commitRound } from './commit.js';
import { BY_WORDS } from './compare/compare.js';
import { asksExplicitly, proposeByRules, rulesExtractor } from './extractors/rules/index.js';
import type { ExtractionRun } from './run.js';
import { hasMuchUnread } from './unread-size.js';

function applyByRules(run: ExtractionRun, session: Session): void {
  const { db } = run.store;
  const requests = unappliedRequests(db, session, asksExplicitly);
  const last = requests.at(-1);
  if (!last) return;
  const { proposals, passedOver } = proposeByRules(requests);
  const validation = run.validationOf(session, requests);
  // What is doubtful is left to the model.
  validation.check(proposals.filter(({ basis }) => basis !== 'possible'));
  run.receipt.addRound(rulesExtractor.name, []);
  commitRound(run, {
    session,
    read: requests,
    passedOver,
    validation,
    verdicts: BY_WORDS,
    saveProgress: () => markRequestsApplied(db, session, last.pk),
  });
}

/** Rules apply each "remember" and "forget" ahead of the model, which may be slow, down or at its cap. */
export function applyRequests(run: ExtractionRun, session: Session, bulkWork: Pick<BulkWork, 'begin'>): void {
  const endBulkWork = hasMuchUnread(run.store.db, session) ? bulkWork.begin() : undefined;
  try {
    applyByRules(run, session);
  } finally {
    endBulkWork?.();
  }
}
