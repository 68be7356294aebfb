import { buildContext } from '../../context/context.js';
import { briefEntryOf, entryOf } from '../../context/context-text.js';
import { isRule } from '../../context/ranking.js';
import { repeatedUnserved } from '../../context/repeats.js';
import { type Scope, visibleScopes } from '../../notes/layout.js';
import type { Note } from '../../notes/note.js';
import type { MemoryReader } from '../../notes/reader.js';
import type { ScopeContents } from '../../notes/scope-contents.js';
import { byteLength } from '../../text/strings.js';
import { memoize } from '../../util/collections.js';
import { sum } from '../../util/numbers.js';
import { ScopeSummaries, type Summary } from './scope-summaries.js';

const BYTES_PER_TOKEN = 4;
/** More than a context's wrapper, its last line and the headings of all its sections take together. */
const FRAME_BYTES = 400;

/** How many rules one scope has, and bounds on the bytes that a context needs to hold them all. */
class RuleSizes implements Summary {
  count = 0;
  /** The rules alone, each in its shortest form. */
  least = 0;
  /** The rules and every note that may rank above one, each in its longest form. */
  most = 0;

  add(note: Note): void {
    this.adjust(note, 1);
  }

  remove(note: Note): void {
    this.adjust(note, -1);
  }

  private adjust(note: Note, sign: 1 | -1): void {
    const sizes = [entryOf(note), briefEntryOf(note)].map((entry) => byteLength(`${entry}\n`));
    this.most += sign * Math.max(...sizes);
    if (!isRule(note)) return;
    this.count += sign;
    this.least += sign * Math.min(...sizes);
  }
}

/**
 * Only a note that the person had to repeat, or one that takes the rank of a note it may replace, can rank above a rule.
 * Cached by the set of repeated notes, which is replaced with each repeat.
 */
const sizesFor = memoize(
  (repeated: ReadonlySet<string>) =>
    new ScopeSummaries(
      () => new RuleSizes(),
      (note) => !note.pending && (isRule(note) || repeated.has(note.id) || note.mayReplace !== undefined),
    ),
);

/**
 * Finds the scopes whose context has no room for all pinned notes and standing rules. A write to the user's scope changes
 * the context of every project, so it goes by sums of sizes, and builds a context only where those leave it in doubt.
 */
export class OverflowFinder {
  /** For each scope, the scopes that its context draws on. */
  private visible = new Map<Scope, ScopeContents[]>();

  constructor(private readonly store: MemoryReader) {}

  overflowingScopes(budget: number): Scope[] {
    const sizes = sizesFor(repeatedUnserved(this.store.db));
    const room = budget * BYTES_PER_TOKEN;
    const overflowing: Scope[] = [];
    for (const [scope, visible] of this.visibleByScope()) {
      let least = 0;
      let most = FRAME_BYTES;
      for (const contents of visible) {
        const own = sizes.of(contents);
        least += own.least;
        most += own.most;
      }
      if (least > room || (most > room && this.rulesLeftOut(scope, budget) > 0)) overflowing.push(scope);
    }
    return overflowing;
  }

  /** How many pinned notes and standing rules the scope's context has no room for. */
  rulesLeftOut(scope: Scope, budget: number): number {
    const { db, catalog } = this.store;
    const sizes = sizesFor(repeatedUnserved(db));
    const rules = sum(catalog.scopeContents(visibleScopes(scope)), (contents) => sizes.of(contents).count);
    return rules - buildContext(this.store, { scope, budget }).notes.filter(isRule).length;
  }

  private visibleByScope(): Map<Scope, ScopeContents[]> {
    const { catalog } = this.store;
    const all = catalog.scopeContents();
    // A catalog gains scopes, and never drops one.
    if (all.length !== this.visible.size)
      this.visible = new Map(all.map(({ scope }) => [scope, catalog.scopeContents(visibleScopes(scope))]));
    return this.visible;
  }
}
