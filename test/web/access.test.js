import { expect } from 'vitest';
import { browserTest, expectAccessible, openPage, openView, sampleDaemon, sees } from '../support/browser.js';
import { daemon } from '../support/daemon.js';

const VIEWS = {
  Memories: 'No memories yet',
  Context: 'An agent would get nothing yet',
  Dreams: 'No dreams yet',
  Wiki: 'No pages yet',
  Sessions: 'No sessions yet',
  Review: 'Nothing waits for review',
  History: 'Nothing has changed yet',
  Activity: 'Connect an agent',
};
const LISTS = ['Memories', 'Dreams', 'Wiki', 'Sessions', 'History'];

const LOOKS = {
  light: {},
  dark: { colorScheme: 'dark' },
  'at phone width': { viewport: { width: 320, height: 700 } },
};

const overflowing = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('html, main, .master, .scroller, .detail, .card')]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => box.className || box.tagName),
  );

browserTest.each(Object.keys(LOOKS))('%s, every view passes axe and fits its width', async (look) => {
  const d = await sampleDaemon();
  await d.remember(`See https://example.com/${'long'.repeat(60)}\n\n|a|b|\n|-|-|\n|1|2|`, {
    project: 'p'.repeat(120),
    pinned: true,
  });
  const page = await openPage(d, LOOKS[look]);
  for (const view of Object.keys(VIEWS)) {
    await openView(page, view);
    await page.getByRole('heading', { level: 1, name: view }).waitFor();
    if (LISTS.includes(view)) {
      await page.locator('.master a.row').first().waitFor();
      expect(await overflowing(page), view).toEqual([]);
      await page.locator('.master a.row').first().click();
      await page.locator('.detail h2').first().waitFor();
    }
    await expectAccessible(page);
    expect(await overflowing(page), view).toEqual([]);
  }
});

browserTest('with nothing stored, every view says what to do next', async () => {
  const page = await openPage(await daemon());
  for (const [view, advice] of Object.entries(VIEWS)) {
    await openView(page, view);
    await sees(page.getByRole('main'), advice);
    await expectAccessible(page);
  }
});

browserTest('the theme follows the system until one is chosen, which a reload keeps', async () => {
  const page = await openPage(await daemon(), { colorScheme: 'dark' });
  const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  expect(await isDark()).toBe(true);
  await page.getByLabel('Theme').selectOption('light');
  await page.reload();
  await page.getByLabel('Theme').waitFor();
  expect(await isDark()).toBe(false);
});

browserTest('the keyboard alone finds a memory, edits it and follows its quote', async () => {
  const d = await sampleDaemon();
  const page = await openPage(d);
  const { keyboard } = page;
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  async function choose(pattern) {
    for (let presses = 0; presses < 12 && !pattern.test(await focused()); presses++) await keyboard.press('Tab');
    expect(await focused()).toMatch(pattern);
    await keyboard.press('Enter');
  }
  await page.locator('a.row').first().waitFor();
  await keyboard.press('/');
  await keyboard.type('pnpm');
  await expect.poll(() => page.locator('a.row').count()).toBe(1);
  await choose(/^from now on use pnpm/);
  await sees(page, 'Open the transcript');
  await keyboard.press('Escape');
  await page.locator('a.row:focus').waitFor();
  await keyboard.press('Enter');
  await sees(page, 'Open the transcript');
  await choose(/^Edit$/);
  await page.locator('textarea:focus').waitFor();
  await keyboard.press('Control+End');
  await keyboard.type(' and/or npm');
  await keyboard.press('Control+Enter');
  await sees(page.locator('.prose'), 'not yarn and/or npm');
  await choose(/^Change of plan: from now on use pnpm.*Open the transcript$/s);
  await page.locator('.message:focus').waitFor();
  expect(await focused()).toContain('Change of plan');
});
