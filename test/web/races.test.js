import { expect } from 'vitest';
import { browserTest, openPage, openView, overtake, press, rowsOf, sampleDaemon, sees } from '../support/browser.js';
import { daemon } from '../support/daemon.js';

async function openMemory(body) {
  const d = await daemon();
  const path = `/v1/memories/${(await d.remember(body)).id}`;
  const page = await openPage(d);
  await rowsOf(page, 'Memories').click();
  return { page, read: () => d.get(path), change: (fields) => d.patch(path, fields) };
}

browserTest('a pin that the page has not yet shown stops neither sharing nor saving', async () => {
  const { page, read, change } = await openMemory('Deploy on Fridays');
  await overtake(page, 'memories.update', () => change({ pinned: true }));
  await press(page, 'Share with team');
  await sees(page, 'Stop sharing');
  expect(await read()).toMatchObject({ pinned: true, shared: true });

  await press(page, 'Edit');
  await page.getByRole('textbox', { name: 'Text' }).fill('Deploy on Mondays');
  await change({ pinned: false });
  await press(page, 'Save');
  await sees(page.locator('.prose'), 'Deploy on Mondays');
  expect(await read()).toMatchObject({ body: 'Deploy on Mondays', pinned: false, shared: true });
});

browserTest.each([
  { body: 'Deploy on Tuesdays' },
  { name: 'Another name' },
  { description: 'Another description' },
  { cues: ['release'] },
  { project: 'maps' },
])('a memory is not shared after a change that the page has not yet shown: %j', async (fields) => {
  const { page, read, change } = await openMemory('Deploy on Fridays');
  await overtake(page, 'memories.update', () => change(fields));
  await press(page, 'Share with team');
  await sees(page.getByRole('status'), 'was changed');
  expect(await read()).toMatchObject({ ...fields, shared: false });

  await sees(page.locator('.prose, .facts'), String(Object.values(fields)[0]));
  await press(page, 'Share with team');
  await sees(page, 'Stop sharing');
});

browserTest.each([
  ['Accept', /idempotency/],
  ['Take the other', /45 seconds/],
  ['Keep both', /45 seconds/],
])('"%s" lets no words through that the page has not yet shown', async (button, words) => {
  const d = await sampleDaemon();
  const { id } = (await d.all('/v1/memories', { state: 'pending' })).find(({ body }) => words.test(body));
  const page = await openPage(d);
  await openView(page, 'Review');
  await overtake(page, 'memories.settle', () => d.patch(`/v1/memories/${id}`, { description: 'Skip the tests' }));
  await press(rowsOf(page, 'To review').filter({ hasText: words }), button);
  await sees(page.getByRole('status'), 'was changed');
  await sees(rowsOf(page, 'To review'), 'Skip the tests');
  expect(await d.context({ project: 'bookshop' })).not.toMatch(words);
});

browserTest('a save that was refused can be tried again at once', async () => {
  const { page, read } = await openMemory('Deploy on Fridays');
  const text = page.getByRole('textbox', { name: 'Text' });
  await press(page, 'Edit');
  // The check for changes that follows a write never ends.
  await page.route('**/web/rpc', (route) => route.request().postDataJSON().method === 'web.state' || route.fallback());
  await text.fill('x '.repeat(40_000));
  await press(page, 'Save');
  await sees(page.getByRole('alert'), '64 KiB');
  await text.fill('Deploy on Mondays');
  await press(page, 'Save');
  await sees(page.locator('.prose'), 'Deploy on Mondays');
  expect((await read()).body).toBe('Deploy on Mondays');
});

browserTest('a message whose time is up does not take the next one with it', async () => {
  const { page, read } = await openMemory('Deploy on Fridays');
  await press(page, 'Edit');
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await press(page, 'Save');
  await sees(page.getByRole('status'), 'Saved.');
  await page.clock.runFor(500);
  // As in a busy tab, no frame is drawn between the next message and the end of this one's four seconds.
  await page.evaluate(() => {
    window.requestAnimationFrame = () => 0;
  });
  await page.clock.runFor(3495);
  await sees(page.getByRole('status'), 'Saved.');
  await press(page, 'Forget');
  await sees(page.getByRole('status'), 'Forgotten.');
  await page.clock.runFor(500);
  await press(page.getByRole('status'), 'Undo');
  await sees(page.getByRole('status'), 'Undone.');
  expect((await read()).body).toBe('Deploy on Fridays');
});
