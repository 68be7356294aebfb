import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { browserTest, expectAccessible, openPage, openView, press, rowsOf, sees } from '../support/browser.js';
import { daemon, newHome, write } from '../support/daemon.js';

const NOTES = 10_000;
const MESSAGES = 20_000;
const QUOTED = 15_000;

// How long each step takes is measured by bench/web. Here, no step may load or show more than a page.
browserTest('10,000 notes and a session of 20,000 messages come a page at a time', async () => {
  const home = newHome();
  const notes = join(home, 'memory/projects/shop/notes');
  write(join(notes, '0.md'), 'Shelf 0 holds item0');
  for (let nth = 1; nth < NOTES; nth++) writeFileSync(join(notes, `${nth}.md`), `Shelf ${nth} holds item${nth}`);
  const d = await daemon({ home });
  const messages = Array.from({ length: MESSAGES }, (_, nth) => ({
    role: nth % 2 ? 'assistant' : 'user',
    content: nth === QUOTED ? 'Always use pnpm' : `step ${nth + 1}${nth === QUOTED + 1 ? ' log'.repeat(5000) : ''}`,
  }));
  await d.teach(messages);

  const page = await openPage(d, { viewport: { width: 1360, height: 600 } });
  const sizes = [];
  page.on('response', (response) => sizes.push(Number(response.headers()['content-length'])));
  const shows = async (list, range) => {
    await sees(page.getByRole('navigation', { name: `Pages of ${list}` }), range);
    expect(await page.locator('*').count()).toBeLessThan(1500);
  };
  const titles = () => page.locator('.master .row-title').allInnerTexts();
  await shows('memories', '1–50 of 10,001');
  const first = await titles();
  await press(page, 'Next page');
  await shows('memories', '51–100 of 10,001');
  expect(new Set([...first, ...(await titles())]).size).toBe(100);
  await press(page, 'Last page');
  await shows('memories', '10,001–10,001 of 10,001');
  await page.getByRole('searchbox').fill('shelf');
  await shows('memories', '1–50 of 10,000');
  await expectAccessible(page);

  await page.getByRole('searchbox').fill('pnpm');
  await expect.poll(titles).toEqual(['Always use pnpm']);
  await rowsOf(page, 'Memories').click();
  await page.getByRole('link', { name: /Open the transcript/ }).click();
  await shows('messages', '14,991–15,040 of 20,000');
  const isInSight = (mark) => mark.getBoundingClientRect().top > 0 && mark.getBoundingClientRect().bottom < innerHeight;
  await expect.poll(() => page.locator('.message[aria-current] mark').evaluate(isInSight)).toBe(true);
  await page.getByRole('link', { name: /^Show all/ }).click();
  await expect.poll(async () => (await page.locator('.said').nth(10).innerText()).length).toBeGreaterThan(20_000);
  await press(page, 'Previous page');
  await shows('messages', '14,942–14,991 of 20,000');
  await press(page, 'Last page');
  await sees(page, 'step 20000');
  await press(page, 'Passed over');
  await shows('messages', '1–50 of 9,999');

  await page.getByLabel('Project').selectOption('shop');
  await openView(page, 'Context');
  await shows('memories left out', '1–10 of 100');
  await openView(page, 'History');
  await sees(rowsOf(page, 'Changes'), 'Always use pnpm');
  await rowsOf(page, 'Changes').last().click();
  await shows('changed memories', '1–20 of');
  await press(page.locator('.detail'), 'Next page');
  await shows('changed memories', '21–40 of');
  expect(Math.max(...sizes)).toBeLessThan(100_000);
});
