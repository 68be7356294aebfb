import { expect } from 'vitest';
import {
  browserTest,
  detailOf,
  expectAccessible,
  openPage,
  press,
  rowsOf,
  sees,
  told,
  visit,
} from '../support/browser.js';
import { daemon } from '../support/daemon.js';
import { add, answer, byKind, cite, noteIdIn, task, withModel } from '../support/model.js';

const ODD = ['src/**/*.gen.ts', String.raw`^v\d+\.\d+$`, String.raw`\\server\_builds`, '<dir>/@acme'];
const ACCOUNT = `A stray import under ${ODD.join(' and ')} broke the nightly release build.`;
const LESSON = 'A locked keychain makes the commit hook hang.';

/** Three pages, of which the first names both others as related. */
async function withWiki() {
  const extract = (request) =>
    answer(
      [add(LESSON, [cite(request, LESSON)], { basis: 'lesson', errors: ['commit hook hang'] })],
      [
        task('The nightly failed', ACCOUNT, [cite(request, 'A stray import')]),
        task('Thumbnails looked blurry', 'Resampling switched from nearest to lanczos filtering.', [
          cite(request, 'Resampling switched'),
        ]),
      ],
    );
  const consolidate = (request) => {
    const [linter, push] = ['linter', 'force'].map((words) => noteIdIn(request, words));
    const why = { text: `The linter runs before a commit. ${ACCOUNT}`, sources: [linter, 't1'] };
    const other = { text: 'Main is never force pushed.', sources: [push] };
    const images = {
      text: 'Thumbnails looked blurry until resampling switched to lanczos filtering.',
      sources: ['t2'],
    };
    return {
      pages: [
        { name: 'git', title: 'Commits', paragraphs: [why, other], related: ['nightly', 'images'] },
        { name: 'nightly', title: 'The nightly', paragraphs: [why] },
        { name: 'images', title: 'Thumbnails', paragraphs: [images] },
      ],
    };
  };
  const first = await daemon();
  const { kept } = await first.teach(['always run the linter before a commit', 'never force push to main']);
  await first.stop();
  const { d } = await withModel(byKind({ extract, consolidate }), { home: first.home });
  const replies = [ACCOUNT, LESSON, 'Resampling switched from nearest to lanczos filtering.'];
  await d.teach(['why did the nightly fail', ...replies.map((content) => ({ role: 'assistant', content }))], {
    session: 'work',
  });
  expect((await d.dream()).warnings).toEqual([]);
  const bodies = async () => (await d.all('/v1/pages')).map(({ body }) => body);
  return { d, page: await openPage(d), kept, bodies };
}

browserTest.each([
  ...ODD,
  'Skip src/**/gen/**/*.ts and *.min.js or *test* files',
  'a*b*c, 2 * 3 * 4, x***y***z and __init__.py',
  String.raw`Match \*, \[x\] and C:\_tmp\.cache\#1`,
  'make \\\n--jobs 4',
])('a note shows %s as it was typed', async (text) => {
  const d = await daemon();
  const { id } = await d.remember(`Mind ${text} here`);
  const page = await openPage(d);
  await visit(page, 'memories', { id });
  expect(await page.locator('.prose').innerText()).toBe(`Mind ${text} here`);
});

browserTest('a page shows such text as typed too, and "See also" has only what is related', async () => {
  const { page } = await withWiki();
  await visit(page, 'wiki');
  await rowsOf(page, 'Pages').getByText('Commits').click();
  await sees(page.locator('.prose'), ACCOUNT);
  expect(await page.locator('.prose li').allInnerTexts()).toEqual(['The nightly']);
});

browserTest("undoing a forget from the note's history brings its lines and its page back", async () => {
  const { d, page, kept, bodies } = await withWiki();
  const before = await bodies();
  await d.delete(`/v1/memories/${kept[0]}`);
  expect(await bodies()).toHaveLength(2);
  await visit(page, 'memories', { id: kept[0] });
  await press(page.locator('.edit', { hasText: 'Forgotten' }), 'Undo this fact');
  await told(page, 'Undone');
  expect(await bodies()).toEqual(before);
  await sees(detailOf(page, 'Memory'), 'In the wiki');
});

browserTest('a line returns into a page that has lost another since', async () => {
  const { d, page, kept, bodies } = await withWiki();
  const { change } = await d.delete(`/v1/memories/${kept[1]}`);
  await d.patch(`/v1/memories/${kept[0]}`, { body: 'Skip the linter' });
  await visit(page, 'history', { id: change });
  await press(page, 'Undo this fact');
  await told(page, 'Undone');
  const text = (await bodies()).join('\n');
  expect([text.includes('Main is never force pushed'), text.includes('The linter runs')]).toEqual([true, false]);
});

browserTest('task records and lessons are in the wiki and in their session', async () => {
  const { page } = await withWiki();
  await page.getByRole('link', { name: '2 task records' }).click();
  await rowsOf(page, 'Task records').getByText('The nightly failed').click();
  await sees(detailOf(page, 'Task record'), ACCOUNT);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Open the session' }).click();
  await sees(page.locator('.message[aria-current]'), 'A stray import');
  await page.getByRole('link', { name: 'What was learned' }).click();
  await expect
    .poll(() => page.locator('h4').allInnerTexts())
    .toEqual(['The nightly failed', 'Thumbnails looked blurry']);
  await sees(rowsOf(page, "The agent's lessons"), LESSON);
  await expectAccessible(page);

  await visit(page, 'wiki');
  await press(page, 'Lessons');
  await rowsOf(page, 'Lessons').click();
  await sees(detailOf(page, 'Lesson').locator('.facts'), 'commit hook hang');
  await expectAccessible(page);
});

browserTest('an empty list of pages says that they take a model, and one of lessons does not', async () => {
  const page = await openPage(await daemon());
  await visit(page, 'wiki');
  await sees(page.locator('.empty'), 'That takes a model');
  await press(page, 'Lessons');
  await sees(page.locator('.empty'), 'No lessons yet');
  expect(await page.locator('.empty').textContent()).not.toContain('model');
});
