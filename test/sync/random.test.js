import { renameSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { write } from '../support/daemon.js';
import { bareRemote, carried, machine, syncInTurn } from '../support/sync.js';

const SEEDS = Array.from({ length: Number(process.env.DREAMD_TEST_SYNC_SEEDS ?? 3) }, (_, at) => at + 1);
const STEPS = 90;
const WEIGHTS = { create: 2, edit: 6, handEdit: 1, pin: 1, move: 1, forget: 2, sync: 7, race: 1, toggle: 2, rewind: 1 };
const ACTIONS = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name));

/** Every wording is unique. It is owed to the end unless someone who saw it reworded or forgot it. */
async function play(seed) {
  const remote = bareRemote();
  const homes = [await machine(remote), await machine(remote), await machine(remote)];
  const isOnline = [true, true, true];
  const owed = new Set();
  const forgotten = new Set();
  const forgottenOn = homes.map(() => new Set());
  const tips = [];
  const seen = { offline: 0, forgets: 0 };

  async function sync(at) {
    if (!isOnline[at]) {
      renameSync(remote.path, `${remote.path}.away`);
      expect((await homes[at].trySync())[0].error.code).toBe('unavailable');
      renameSync(`${remote.path}.away`, remote.path);
      seen.offline++;
      return;
    }
    await homes[at].sync();
    tips.push(remote.tip());
    const ids = (await homes[at].all('/v1/memories')).map(({ id }) => id);
    expect(ids.filter((id) => forgottenOn[at].has(id))).toEqual([]);
  }

  const draws = fc.sample(fc.noBias(fc.tuple(fc.nat(2), fc.nat(ACTIONS.length - 1), fc.nat(999))), {
    seed,
    numRuns: STEPS,
  });
  for (const [step, [at, which, choice]] of draws.entries()) {
    const d = homes[at];
    // The oldest few, so that machines often pick the same note.
    const notes = (await d.all('/v1/memories', { state: 'active' })).slice(-3);
    const note = notes[choice % notes.length];
    const body = `Fact number ${step} holds.`;
    const action = note || /sync|toggle/.test(ACTIONS[which]) ? ACTIONS[which] : 'create';
    if (/create|edit/i.test(action)) owed.add(body);
    if (/edit|forget/i.test(action)) owed.delete(note.body);
    await {
      create: () => d.remember(body),
      edit: () => d.edit(note.id, body),
      handEdit() {
        write(d.path(note.path), d.read(note.path).replace(/[^\n]*\n$/, `${body}\n`));
        return d.note(note.id);
      },
      pin: () => d.edit(note.id, { pinned: !note.pinned }),
      move: () => d.edit(note.id, { project: [null, 'shop', 'blog'][choice % 3] }),
      forget() {
        for (const set of [forgotten, forgottenOn[at]]) set.add(note.id);
        seen.forgets++;
        return d.forget(note.id);
      },
      sync: () => sync(at),
      race: () => Promise.all([0, 1, 2].filter((each) => isOnline[each]).map(sync)),
      toggle: () => isOnline.splice(at, 1, !isOnline[at]),
      rewind: () => tips.length > 0 && remote.git(['update-ref', 'refs/heads/dreamd', tips[choice % tips.length]]),
    }[action]();
  }
  return { remote, homes, owed, forgotten, seen };
}

test.each(SEEDS)(
  'three homes converge, lose no edit and revive no note (seed %i)',
  { timeout: 120_000 },
  async (seed) => {
    const { remote, homes, owed, forgotten, seen } = await play(seed);
    await syncInTurn(...homes, ...homes);
    const tip = remote.tip();
    await syncInTurn(...homes);
    expect(remote.tip()).toBe(tip);
    for (const d of homes) {
      expect(carried(d)).toEqual(carried(homes[0]));
      const notes = await d.all('/v1/memories');
      expect([...owed].filter((body) => !notes.some((note) => note.body === body))).toEqual([]);
      expect(notes.filter(({ id }) => forgotten.has(id))).toEqual([]);
      expect(notes.filter(({ state, body }) => state === 'active' && !owed.has(body))).toEqual([]);
    }
    expect(Math.min(seen.offline, seen.forgets, owed.size)).toBeGreaterThan(0);
  },
);
