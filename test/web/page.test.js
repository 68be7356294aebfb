import { expect } from 'vitest';
import {
  browserTest,
  detailOf,
  expectAccessible,
  openPage,
  openView,
  press,
  rowsOf,
  sampleDaemon,
  sees,
} from '../support/browser.js';
import { cli, daemon, write } from '../support/daemon.js';

browserTest('sign in, find a memory, follow its quote, edit it, review a dream, undo one fact', async () => {
  const d = await sampleDaemon();
  const { url } = JSON.parse((await cli(d.home, ['ui', '--json'])).stdout);
  const page = await openPage(d, { link: url });

  await page.getByRole('searchbox').fill('sqli');
  await expect.poll(() => rowsOf(page, 'Memories').count()).toBe(1);
  await rowsOf(page, 'Memories').click();
  await sees(detailOf(page, 'Memory'), 'History');
  await expectAccessible(page);

  await page.getByRole('link', { name: /Open the transcript/ }).click();
  const message = page.locator('.message[aria-current]');
  expect(await message.locator('.said').innerText()).toMatch(/^Add an index on isbn/);
  expect(await message.locator('mark').innerText()).toMatch(/^We decided to stay on SQLite/);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Back to the memory' }).click();
  await press(page, 'Edit');
  await page.getByRole('textbox', { name: 'Text' }).fill('We stay on **SQLite** while there is one server');
  await expectAccessible(page);
  await press(page, 'Save');
  expect(await page.locator('.prose strong').innerText()).toBe('SQLite');
  expect(await d.bodies()).toContain('We stay on **SQLite** while there is one server');

  const served = () => d.bodies({ state: 'active' });
  const before = await served();
  const [expired, learned] = [before.find((body) => body.includes('winter sale')), 'prices go in cents, not floats'];
  await openView(page, 'Dreams');
  await press(page, 'Dream now');
  const dream = detailOf(page, 'Dream');
  await sees(dream, 'Waits for review');
  expect(await dream.locator('.phases .done strong').allInnerTexts()).toEqual([
    'Orient',
    'Gather',
    'Consolidate',
    'Prune',
  ]);
  await sees(dream.locator('del'), expired);
  await sees(dream.locator('.edit', { hasText: learned }), 'Became a rule');
  await expectAccessible(page);
  expect(await served()).toEqual(before);

  await press(dream, 'Apply');
  await sees(dream, 'What it changed');
  const applied = await served();
  expect(applied).toContain(learned);
  expect(applied).not.toContain(expired);

  const fact = dream.locator('.edit', { hasText: expired }).first();
  await press(fact, 'Undo this fact');
  await sees(fact, 'Undone');
  expect(await served()).toEqual([...applied, expired].sort());
  await expectAccessible(page);
});

browserTest('filter, write, pin, share, forget and bring back', async () => {
  const d = await daemon();
  await d.remember('The wiki is at docs.example.com', { type: 'reference' });
  await d.remember('Tiles are WebP', { project: 'maps & más/1' });
  const page = await openPage(d);
  const titles = () => page.locator('.master .row-title').allInnerTexts();
  await expect.poll(titles).toHaveLength(2);
  await page.getByRole('button', { name: /^Reference/ }).click();
  await expect.poll(titles).toEqual(['The wiki is at docs.example.com']);
  await page.getByLabel('Project').selectOption('maps & más/1');
  await expect.poll(titles).toEqual(['Tiles are WebP']);

  await page.getByRole('link', { name: 'New memory' }).click();
  await page.getByRole('textbox', { name: 'Text' }).fill('Keep __init__.py empty in ~/a and ~/b');
  await press(page, 'Save');
  await press(page, 'Pin');
  await press(page, 'Share with team');
  await sees(page, 'Stop sharing');
  expect(await page.locator('.prose').innerText()).toBe('Keep __init__.py empty in ~/a and ~/b');
  const [memory] = await d.all('/v1/memories');
  expect(memory).toMatchObject({ project: 'maps & más/1', pinned: true, shared: true });

  await press(page, 'Forget');
  await sees(page, 'This memory is gone');
  expect(await d.bodies()).toHaveLength(2);
  await press(page.getByRole('status'), 'Undo');
  await sees(page, 'Unpin');
  expect(await d.bodies()).toContain(memory.body);

  await d.remember('Written by an agent meanwhile', { project: 'maps & más/1' });
  await expect.poll(titles).toContain('Written by an agent meanwhile');
});

browserTest('typed text survives an edit by someone else, a visit to another view, and a forget', async () => {
  const d = await daemon();
  const { id } = await d.remember('Deploy on Fridays');
  const page = await openPage(d);
  const text = page.getByRole('textbox', { name: 'Text' });
  await rowsOf(page, 'Memories').click();
  await press(page, 'Edit');
  await text.fill('Deploy on Mondays');
  await d.patch(`/v1/memories/${id}`, { body: 'Deploy on Tuesdays', type: 'reference' });
  await openView(page, 'Wiki');
  await page.goBack();
  await press(page, 'Save');
  await sees(page.getByRole('alert'), 'Deploy on Tuesdays');
  expect([await text.inputValue(), await d.bodies()]).toEqual(['Deploy on Mondays', ['Deploy on Tuesdays']]);
  await expectAccessible(page);
  await press(page, 'Save mine over it');
  await press(page, 'Edit');
  expect(await d.get(`/v1/memories/${id}`)).toMatchObject({ body: 'Deploy on Mondays', type: 'reference' });

  await text.fill('x '.repeat(40_000));
  await press(page, 'Save');
  await sees(page.getByRole('alert'), '64 KiB');
  await text.fill('Deploy on any day');
  await d.delete(`/v1/memories/${id}`);
  await press(page, 'Save');
  await press(page, 'Save as a new memory');
  await sees(page.locator('.prose'), 'Deploy on any day');
  expect(await d.all('/v1/memories')).toMatchObject([{ body: 'Deploy on any day', project: 'shop' }]);
});

browserTest("the context is the agent's own, with its budget and what was left out", async () => {
  const d = await sampleDaemon();
  const page = await openPage(d);
  await openView(page, 'Context');
  await page.getByLabel('Project').selectOption('bookshop');
  const shown = () => detailOf(page, 'What the agent gets').locator('pre').textContent();
  await expect.poll(shown).toBe(await d.context({ project: 'bookshop' }));

  const query = { project: 'bookshop', budget: 150, goal: 'card payments time out' };
  const context = await d.get('/v1/context', query);
  await page.getByRole('textbox', { name: 'Goal' }).fill(query.goal);
  await page.getByLabel('Budget in tokens').fill('150');
  await expect.poll(shown).toBe(context.text);
  expect(await page.getByRole('progressbar').evaluate(({ value, max }) => [value, max])).toEqual([context.tokens, 150]);
  const { body } = await d.get(`/v1/memories/${context.omitted[0].id}`);
  await sees(detailOf(page, 'Left out').getByRole('link', { name: body }), 'No room in the budget');
  await expectAccessible(page);
});

browserTest('wiki links, backlinks and links to notes lead where they say', async () => {
  const d = await daemon();
  const { id } = await d.remember('Releases go out on Mondays');
  const wiki = (name) => d.path(`memory/projects/shop/wiki/${name}.md`);
  write(wiki('测试 (all)'), `# Testing\n\nSee [[releases|how we release]], and [a lost page](lost.md).`);
  write(wiki('releases'), `# Releases\n\n> On Mondays ([the note](../notes/${id}.md#a1b2c3))`);
  const page = await openPage(d);
  const title = () => detailOf(page, 'Page').getByRole('heading', { level: 2 }).innerText();
  await openView(page, 'Wiki');
  await expect.poll(() => rowsOf(page, 'Pages').count()).toBe(2);
  await rowsOf(page, 'Pages').getByText('Testing').click();
  await sees(page, 'a lost page');
  expect(await page.locator('.prose a').allInnerTexts()).toEqual(['how we release']);
  await page.getByRole('link', { name: 'how we release' }).click();
  await expect.poll(title).toBe('Releases');
  await rowsOf(page, 'Backlinks').getByText('Testing').click();
  await expect.poll(title).toBe('Testing');
  await page.goBack();
  await page.getByRole('link', { name: 'the note' }).click();
  await sees(detailOf(page, 'Memory'), 'Releases go out on Mondays');
  await detailOf(page, 'Memory').getByRole('link', { name: 'Releases' }).click();
  await expect.poll(title).toBe('Releases');
});

browserTest('a sentence that was passed over shows why, and one click keeps it', async () => {
  const d = await daemon();
  const session = '../a b#?&%';
  await d.type(['Always use pnpm.', 'Look at the refunds. The warehouse closes at four'], { session });
  const page = await openPage(d);
  await openView(page, 'Sessions');
  await page.getByRole('searchbox').fill('warehouse');
  await rowsOf(page, 'Messages found').click();
  const message = page.locator('.message[aria-current]');
  await sees(message, 'Not read yet');
  await press(page, 'Read it now');
  await sees(message, 'Passed over');
  const [{ rejected }] = (await d.all('/v1/sessions'))[0].receipts;
  await sees(message, rejected[0].reason);
  await page.getByText('Receipts: 1 kept, 1 passed over').click();
  await sees(page.locator('details'), 'Always use pnpm');
  await expectAccessible(page);

  await press(message, 'Keep “The warehouse closes at four”');
  expect(await message.locator('mark').innerText()).toBe('The warehouse closes at four');
  expect((await d.all('/v1/memories'))[0]).toMatchObject({
    body: 'The warehouse closes at four',
    evidence: [{ session, message: rejected[0].message, quote: 'The warehouse closes at four' }],
  });
});

browserTest('a team note reaches agents once accepted, a conflict is settled, and a dream is discarded', async () => {
  const d = await sampleDaemon();
  const context = () => d.context({ project: 'bookshop' });
  const page = await openPage(d);
  await openView(page, 'Review');
  await sees(rowsOf(page, 'To review'), 'From the payments team');
  expect(await context()).not.toMatch(/idempotency|45 seconds/);
  await press(rowsOf(page, 'To review').filter({ hasText: 'idempotency' }), 'Accept');
  await press(page, 'Take the other');
  await expect.poll(() => rowsOf(page, 'To review').filter({ hasText: 'payments team' }).count()).toBe(0);
  expect(await context()).toMatch(/idempotency/);
  expect((await context()).match(/\d+ seconds/g)).toEqual(['45 seconds']);

  const files = d.memoryFiles();
  await openView(page, 'Dreams');
  await rowsOf(page, 'Dreams').first().click();
  await press(page, 'Discard');
  await sees(detailOf(page, 'Dream'), 'Discarded');
  expect(d.memoryFiles()).toEqual(files);
});
