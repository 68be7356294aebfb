import { forgottenUntil } from '../notes/forgotten.js';
import type { Scope } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import { forgetRequests } from '../storage/forget-requests.js';
import { refusedSuggestions } from '../storage/journal/learning.js';
import { retiredNotes } from '../storage/retired.js';
import { iso } from '../util/time.js';
import { type Claim, claimOf } from './compare/claim.js';
import { ClaimIndex } from './compare/claim-index.js';
import { nearlyRestates, resembles, topicOverlap } from './compare/sameness.js';

const ABOUT_THE_SAME = 0.6;

/** What a speaker has had forgotten, replaced or refused, as it stood when this was made. */
export class ForgottenStatements {
  private readonly retired = new ClaimIndex<{ claim: Claim; until: string }>();
  private readonly requests: { topic: Claim; at: string }[];
  private readonly refused: Claim[];

  constructor(
    private readonly store: MemoryStore,
    private readonly speaker: Scope,
    /** A caller that makes many of these passes a cached `claimOf`. */
    claimOfStored = claimOf,
  ) {
    for (const { body, until } of retiredNotes(store.db, speaker.project)) {
      const claim = claimOfStored(body);
      this.retired.add({ claim, until }, claim);
    }
    this.requests = forgetRequests(store.db, speaker.project).map(({ about, at }) => ({
      topic: claimOfStored(about),
      at,
    }));
    this.refused = refusedSuggestions(store.db, speaker.project).map(claimOfStored);
  }

  /** Whether these words, said at this time, were forgotten or replaced afterwards. */
  covers(text: string, at = iso(0)): boolean {
    const claim = claimOf(text);
    return (
      forgottenUntil(this.store.catalog, this.speaker, text) >= at ||
      this.retired.near(claim).some((old) => old.until >= at && nearlyRestates(old.claim, claim)) ||
      this.requests.some((request) => request.at >= at && topicOverlap(request.topic, claim) >= ABOUT_THE_SAME)
    );
  }

  /** Whether the person turned down a suggestion like this. That never expires: only stating it as a rule overrules it. */
  wasRefused(text: string): boolean {
    const claim = claimOf(text);
    return this.refused.some((old) => resembles(old, claim));
  }
}
