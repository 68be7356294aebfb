// Times the web page in Chromium, with 10,000 notes and a session of 20,000 messages.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { connect } from '../../src/client/client.js';
import { count, median, ms, timed } from '../speed/figures.js';
import { PROJECT, Writer } from '../speed/generate.js';
import { Lab } from '../speed/lab.js';
import { launchBrowser } from './browser.js';

const [NOTES, MESSAGES, ROUNDS] = [10_000, 20_000, 5];
const QUOTE = 'Always label the parcels';

type Step = [name: string, act: () => Promise<unknown>, shown: Locator];

function stepsOf(page: Page, link: string): Step[] {
  const click = (name: string) => () => page.getByRole('button', { name, exact: true }).dispatchEvent('click');
  const follow = (selector: string) => () => page.locator(selector).first().dispatchEvent('click');
  const open = (view: string) => follow(`.sidebar a[href^="#/${view}"]`);
  const text = (selector: string, hasText: string | RegExp) => page.locator(selector, { hasText }).first();
  return [
    ['Sign in and list the memories', () => page.goto(link), text('.pager', '1–50 of')],
    ['Turn a page', click('Next page'), text('.pager', '51–100 of')],
    [
      'Search, with the pause after typing',
      () => page.locator('[type=search]').fill('parcels'),
      text('.rows > :only-child', QUOTE),
    ],
    ['Open a memory', follow('a.row'), text('.quote', QUOTE)],
    ['Follow its quote into the session', follow('.quote'), text('mark', QUOTE)],
    ["Turn to the session's last page", click('Last page'), text('.pager', `–${count(MESSAGES)} of`)],
    ['Open its receipts', follow('summary'), text('details', 'Messages read')],
    ['Choose the project', () => page.locator('.scope select').selectOption(PROJECT), text('.hint', 'Search')],
    ['Show the context', open('context'), text('.row', 'No room')],
    ['List the history', open('history'), text('.row', 'Learned from a session')],
    ['Open the change that added the notes', follow('.rows > :last-child a'), page.locator('.edit').first()],
    ['Draw the plots', open('activity'), text('.plot', 'Memory size')],
  ];
}

/** The longest task of the page's thread so far. The browser reports only those over 50 ms. */
const LONGEST_TASK = `new Promise((resolve) => {
  new PerformanceObserver((list) => resolve(Math.max(...list.getEntries().map((task) => task.duration))))
    .observe({ type: 'longtask', buffered: true });
  setTimeout(resolve, 500, 0);
})`;

const [lab, browser] = [new Lab(1, []), await launchBrowser()];
try {
  const home = await lab.homeWith(NOTES);
  const server = await lab.start(home);
  const messages = new Writer(2).messages(MESSAGES).with(MESSAGES * 0.75, { role: 'user', content: QUOTE });
  await server.send('/v1/transcripts', JSON.stringify({ session: 'long', project: PROJECT, ended: true, messages }));
  const client = await connect({ home: home.root });
  while ((await client.call('status.get', {})).sessions.waiting > 0) await sleep(500);

  const times = new Map<string, number[]>();
  const [tasks, elements]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage();
    for (const [name, act, shown] of stepsOf(page, client.url + (await client.call('web.link', {})).path)) {
      const time = await timed(async () => {
        await act();
        // Playwright's own waiting backs off to half a second, which would be counted.
        for (const deadline = Date.now() + 30_000; !(await shown.isVisible()); await sleep(5))
          if (Date.now() > deadline) throw new Error(`"${name}" did not finish.`);
      });
      times.set(name, [...(times.get(name) ?? []), time]);
      elements.push(await page.locator('*').count());
    }
    tasks.push(await page.evaluate<number>(LONGEST_TASK));
    await page.close();
  }
  console.log(
    `${count((await client.call('status.get', {})).memories)} notes, and a session of ${count(MESSAGES)} messages\n`,
  );
  console.log(`| Step | Median of ${ROUNDS} | Slowest |\n|---|---|---|`);
  for (const [name, all] of times) console.log(`| ${name} | ${ms(median(all))} | ${ms(Math.max(...all))} |`);
  const longest = Math.max(...tasks);
  console.log(
    `\nLongest task in the page: ${longest ? ms(longest) : 'under 50 ms'}. Most elements: ${count(Math.max(...elements))}.`,
  );
} finally {
  await browser.close();
  await lab.close();
}
