import { expect } from 'vitest';
import { browserTest, expectAccessible, openPage, openView, press, rowsOf, sees } from '../support/browser.js';
import { daemon } from '../support/daemon.js';
import { byKind, cite, task, withModel } from '../support/model.js';

/** A page on a home with three rules, in which a scripted model dreams. `turns` gets the ids of the rules. */
async function pageWithModel(turns) {
  const first = await daemon();
  const { kept } = await first.teach([
    'always run the linter before a commit',
    'never force push to main',
    'always write commit messages in French',
  ]);
  await first.stop();
  const said = 'A stray import broke the nightly release build';
  const extract = (request) => ({ operations: [], tasks: [task(said, 'Removed it.', [cite(request, said)])] });
  const { d } = await withModel(byKind({ extract, ...turns(kept) }), { home: first.home });
  await d.teach(said);
  const page = await openPage(d);
  await page.getByLabel('Project').selectOption('shop');
  await openView(page, 'Dreams');
  return { d, page };
}

/** A turn of the model that waits until it is let through. */
function heldTurn() {
  const turn = () => released;
  const released = new Promise((resolve) => {
    turn.release = resolve;
  });
  return turn;
}

const runningPhase = (page) => page.locator('.phases [aria-current] strong').allInnerTexts();

browserTest("the phases show as they run, and then the dream's spend and the page that it wrote", async () => {
  const [gather, consolidate] = [heldTurn(), heldTurn()];
  let paragraphs;
  const { d, page } = await pageWithModel(([linter, ...others]) => {
    paragraphs = [
      {
        text: 'The linter runs before a commit, since a stray import once broke the nightly release build.',
        sources: [linter, 't1'],
      },
      { text: 'Main is never force pushed, and messages are French.', sources: others },
    ];
    return { gather, consolidate };
  });
  await page.getByLabel('Let me review it first').uncheck();
  await press(page, 'Dream now');
  await expect.poll(() => runningPhase(page)).toEqual(['Gather']);
  gather.release();
  await expect.poll(() => runningPhase(page)).toEqual(['Consolidate']);
  expect(await page.locator('.phases .done strong').allInnerTexts()).toEqual(['Orient', 'Gather']);
  await expectAccessible(page);
  consolidate.release({ pages: [{ name: 'git', title: 'Our git habits', paragraphs }] });
  await sees(page, 'What it changed');
  const [{ usage }] = await d.all('/v1/dreams');
  await sees(page, `Output tokens${usage.outputTokens.toLocaleString('en')}`);
  await sees(page.locator('.phases'), 'Wiki size');

  await openView(page, 'Activity');
  await sees(page, `${(await d.get('/v1/status')).spend.tokensToday.toLocaleString('en')} tokens in 30 days`);

  await openView(page, 'Wiki');
  await rowsOf(page, 'Pages').getByText('Our git habits').click();
  await sees(page.locator('.prose'), 'a stray import');
  expect(await page.locator('.prose').innerText()).not.toContain('.md');
  await page.locator('.prose a').nth(1).click();
  await page.getByRole('heading', { level: 1, name: 'Sessions' }).waitFor();
  await page.goBack();
  await page.locator('.prose a').first().click();
  await sees(page.locator('.statement'), 'always run the linter before a commit');
});

browserTest('a running dream is canceled, and changes nothing', async () => {
  const { d, page } = await pageWithModel(() => ({ gather: heldTurn() }));
  const files = d.memoryFiles();
  await press(page, 'Dream now');
  await expect.poll(() => runningPhase(page)).toEqual(['Gather']);
  await press(page, 'Cancel');
  await sees(rowsOf(page, 'Dreams'), 'Canceled');
  await sees(page.locator('.phases'), 'Not run');
  expect(d.memoryFiles()).toEqual(files);
});
