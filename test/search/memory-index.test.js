import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ScopeContents } from '../../src/notes/scope-contents.js';
import { rarity, strength } from '../../src/search/lexical/bm25.js';
import { noteIndexes, pageIndexes, warmNoteIndex } from '../../src/search/lexical/memory-index.js';
import { byScore, profileOf, rankItems } from '../../src/search/lexical/memory-search.js';
import { parseQuery } from '../../src/search/query.js';
import { sum } from '../../src/util/numbers.js';

const WORDS = ['walrus', 'cache', 'deploy', 'parser', 'invoice', 'queue', 'retry', 'the', 'getUserById', '缓存'];

const newScope = () => new ScopeContents({ project: 'shop', subagent: null });
const noteOf = (id, body, fields) => ({ id, body, cues: [], saidAt: '2026-01-01T00:00:00.000Z', ...fields });
const idsFor = (indexes, q) => rankItems(indexes, parseQuery(q).terms).map(({ item }) => item.id);

function scopeWith(count) {
  const scope = newScope();
  for (let n = 0; n < count; n++) scope.putNote(noteOf(`n${n}`, `cache number ${n}`));
  return scope;
}

/** BM25 by a walk over every item. */
function rankByWalk(items, terms) {
  const asked = [...terms.keys()];
  const average = Math.max(1, sum(items, (item) => profileOf(item).length) / items.length);
  const weightOf = (term) =>
    terms.get(term) * rarity(items.filter((item) => profileOf(item).repeats.has(term)).length, items.length);
  const ranked = items.flatMap((item) => {
    const { repeats, length } = profileOf(item);
    const held = (repeats.size < asked.length ? [...repeats.keys()] : asked).filter(
      (term) => terms.has(term) && repeats.has(term),
    );
    const points = sum(held, (term) => weightOf(term) * strength(repeats.get(term), length / average));
    return held.length > 0 ? { item, score: points / sum(asked, weightOf) } : [];
  });
  return ranked.sort(byScore);
}

test('after any changes, the indexes rank exactly as a walk over the notes does', () => {
  const text = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 9 }).map((words) => words.join(' '));
  const step = fc.record({
    action: fc.constantFrom('put', 'put', 'put', 'put', 'suggest', 'pin', 'remove', 'search'),
    scope: fc.nat(1),
    number: fc.nat(99),
    text,
  });
  fc.assert(
    fc.property(fc.array(step, { minLength: 300, maxLength: 500 }), (steps) => {
      const scopes = [newScope(), newScope()];
      for (const { action, scope, number, text } of steps) {
        const contents = scopes[scope];
        const id = `${scope}-${number}`;
        if (action === 'put') contents.putNote(noteOf(id, text));
        if (action === 'suggest') contents.putNote(noteOf(id, text, { pending: true }));
        if (action === 'pin' && contents.notes.has(id)) contents.putNote({ ...contents.notes.get(id), pinned: true });
        if (action === 'remove') contents.remove(id, 'notes');
        if (action !== 'search') continue;
        const { terms } = parseQuery(text);
        const notes = scopes.flatMap((each) => [...each.notes.values()]);
        expect(rankItems(noteIndexes(scopes), terms)).toEqual(rankByWalk(notes, terms));
        const isEven = (note) => note.body.length % 2 === 0;
        const views = noteIndexes(scopes).map((index) => index.filter(isEven));
        expect(rankItems(views, terms)).toEqual(rankByWalk(notes.filter(isEven), terms));
      }
    }),
    { seed: 1, numRuns: 8 },
  );
});

test('pages follow their changes, and are not found by the targets of their links', () => {
  const scope = newScope();
  scope.putPage({ id: 'storage', title: 'Storage', body: 'See [the walrus](../notes/quokka.md).' });
  expect([idsFor(pageIndexes([scope]), 'walrus'), idsFor(pageIndexes([scope]), 'quokka')]).toEqual([['storage'], []]);
  scope.remove('storage', 'pages');
  expect(idsFor(pageIndexes([scope]), 'walrus')).toEqual([]);
});

test('an index catches up with more changes than its scope remembers', () => {
  const scope = scopeWith(3);
  expect(idsFor(noteIndexes([scope]), 'cache')).toEqual(['n0', 'n1', 'n2']);
  const { version } = scope;
  scope.remove('n0', 'notes');
  while (scope.changedSince(version)) for (let n = 0; n < 1000; n++) scope.putNote(noteOf('n1', 'walrus'));
  expect([idsFor(noteIndexes([scope]), 'cache'), idsFor(noteIndexes([scope]), 'walrus')]).toEqual([['n2'], ['n1']]);
});

test('after one write, a search reads no other note', () => {
  const scope = newScope();
  let reads = 0;
  const get = (note, key) => {
    reads++;
    return note[key];
  };
  const watched = (note) => new Proxy(note, { get });
  for (let n = 0; n < 50; n++) scope.putNote(watched(noteOf(`n${n}`, `cache number ${n}`)));
  expect(idsFor(noteIndexes([scope]), 'walrus')).toEqual([]);
  reads = 0;
  scope.putNote(noteOf('new', 'walrus'));
  expect([idsFor(noteIndexes([scope]), 'walrus'), reads]).toEqual([['new'], 0]);
});

test('warming lets other work run, and leaves nothing for the search to do', async () => {
  const scope = scopeWith(10_000);
  setImmediate(() => scope.putNote(noteOf('late', 'walrus')));
  await warmNoteIndex([scope]);
  const [index] = noteIndexes([scope]);
  expect(index.applyQueued(0)).toBe(true);
  expect(idsFor([index], 'walrus')).toEqual(['late']);
});

test('a search in the middle of warming sees every note as it is now', async () => {
  const scope = scopeWith(10_000);
  const warming = warmNoteIndex([scope]);
  for (const id of ['n0', 'n9999']) scope.remove(id, 'notes');
  expect(idsFor(noteIndexes([scope]), 'cache')).toHaveLength(9998);
  await warming;
});
