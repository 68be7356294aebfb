import { expect, test } from 'vitest';
import { daemon, newHome, write } from '../support/daemon.js';

function daemonWith(notes) {
  const home = newHome();
  for (const [id, fields, body] of notes)
    write(`${home}/memory/projects/shop/notes/${id}.md`, `---\n${JSON.stringify(fields)}\n---\n${body}\n`);
  return daemon({ home });
}

const many = (count, fields) =>
  Array.from({ length: count }, (_, n) => [
    `n${n}`,
    fields,
    `Always give module ${n} an owner, a changelog and a page in the handbook of the team.`,
  ]);
const WALRUS = ['walrus', { type: 'reference' }, 'The walrus dashboard is in Grafana.'];
const contextOf = (d, query) => d.post('/v1/context', { project: 'shop', ...query });

test('a goal takes only the room that its matches need', async () => {
  const d = await daemonWith([...many(120, { type: 'feedback' }), WALRUS]);
  const [plain, aimed] = [await contextOf(d), await contextOf(d, { goal: 'why is the walrus slow?' })];
  expect([plain.included.includes('walrus'), aimed.included.at(-1)]).toEqual([false, 'walrus']);
  expect(aimed.included.length).toBeGreaterThanOrEqual(plain.included.length);
});

test('no pinned note gives way to a goal', async () => {
  const d = await daemonWith([...many(120, { pinned: true }), WALRUS]);
  const [plain, aimed] = [await contextOf(d), await contextOf(d, { goal: 'why is the walrus slow?' })];
  expect(aimed.included).toEqual(expect.arrayContaining(plain.included));
});

test('the last session takes only the room that it needs', async () => {
  const d = await daemonWith(many(200, { type: 'project', learned: true }));
  await d.teach('speed up the checkout');
  const [plain, withRecent] = [await contextOf(d), await contextOf(d, { recent: 1 })];
  expect(withRecent.text).toContain('speed up the checkout');
  expect(withRecent.included.length).toBeGreaterThanOrEqual(plain.included.length - 2);
});

test('a long note is served by its description, or by its first sentence whole', async () => {
  const steps = 'Then check the next thing on the list. '.repeat(40);
  const opening = `Never release ${'on a day when it rains or snows, '.repeat(5)}unless the owner agrees.`;
  const d = await daemonWith([
    ['described', { description: 'How a release goes' }, `Tag it. ${steps}`],
    ['bare', {}, `${opening} ${steps}`],
  ]);
  const { text, included } = await contextOf(d);
  expect(included).toHaveLength(2);
  expect(text).toContain('How a release goes (There is more: `dreamd read described`)');
  expect(text).toContain(`${opening} (There is more: \`dreamd read bare\`)`);
  expect(text).not.toContain('next thing');
  await d.patch('/v1/memories/bare', { pinned: true });
  expect(await d.context()).toContain(steps.trim());
});
