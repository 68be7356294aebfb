import { forgetRequests, forgottenUntil, retiredNotes } from '../notes/forgotten.js';
import type { Scope } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import { refusedSuggestions } from '../storage/journal/learning.js';
import { iso } from '../util/time.js';
import { type Claim, claimOf } from './compare/claim.js';
import { ClaimIndex } from './compare/claim-index.js';
import { aboutness, nearlyRestates, resembles } from './compare/relation.js';

export { refusedSuggestions } from '../storage/journal/learning.js'; // MOVED

const ABOUT_THE_SAME = 0.6;

/** What a speaker has had forgotten, replaced or refused, as it stood when this was made. */
export class Forgotten {
  private readonly retired = new ClaimIndex<{ claim: Claim; until: string }>();
  private readonly requests: { subject: Claim; at: string }[];
  private readonly refused: Claim[];

  constructor(
    private readonly store: MemoryStore,
    private readonly speaker: Scope,
  ) {
    for (const { body, until } of retiredNotes(store.db, speaker.project)) {
      const claim = claimOf(body);
      this.retired.add({ claim, until }, claim);
    }
    this.requests = forgetRequests(store.db, speaker.project).map(({ about, at }) => ({ subject: claimOf(about), at }));
    this.refused = refusedSuggestions(store.db, speaker.project).map(claimOf);
  }

  /** Whether these words, said at this time, were forgotten or replaced afterwards. */
  covers(text: string, at = iso(0)): boolean {
    const claim = claimOf(text);
    return (
      forgottenUntil(this.store.catalog, this.speaker, text) >= at ||
      this.retired.near(claim).some((old) => old.until >= at && nearlyRestates(old.claim, claim)) ||
      this.requests.some((request) => request.at >= at && aboutness(request.subject, claim) >= ABOUT_THE_SAME)
    );
  }

  /** A refusal has no end: only saying the thing outright overrules it. */
  wasRefused(text: string): boolean {
    const claim = claimOf(text);
    return this.refused.some((old) => resembles(old, claim));
  }
}
