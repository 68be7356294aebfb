import { expect } from 'vitest';
import {
  browserTest,
  expectAccessible,
  linkFor,
  newProfile,
  openPage,
  openView,
  otherSite,
  press,
  rowsOf,
  sees,
} from '../support/browser.js';
import { daemon, write } from '../support/daemon.js';

const markupFor = (site) =>
  [
    'Always use <script>window.ran = 1</script> here',
    `<img src="${site}/tag.png" onerror="window.ran = 1">`,
    `![picture](${site}/markdown.png) ![by reference][r] [![linked](${site}/linked.png)](javascript:window.ran=1)`,
    `[r]: ${site}/reference.png`,
    '[plain](javascript:window.ran=1) [cased]( JaVaScRiPt:window.ran=1) [coded](&#106;avascript:window.ran=1)',
    '<javascript:window.ran=1> [data](data:text/html,x) [local](/web/sign-out) [route](#code=x)',
    `<iframe src="${site}/frame"></iframe><link rel="stylesheet" href="${site}/style.css"><svg onload="window.ran = 1">`,
    `[an ordinary link](${site}/ordinary)`,
  ].join('\n\n');

browserTest('script tags, javascript: links and remote images stay text, in every view', async () => {
  const [d, site] = [await daemon(), await otherSite()];
  const markup = markupFor(site.url);
  const project = '<img src=x onerror=window.ran=1>';
  await d.teach([markup, { role: 'assistant', content: markup, speaker: project }, { role: 'tool', content: markup }], {
    project,
    agent: project,
    session: project,
  });
  await d.remember(markup, { project, pinned: true });
  await d.remember(`${markup}\n\nAgain`, { project: 'other' });
  await d.remember(`${markup}\n\nAgain`, { project: 'other' });
  write(d.path('memory/user/wiki/page.md'), `# <script>window.ran = 1</script>\n\n${markup}`);
  write(
    d.path('memory/user/notes/team.md'),
    `---\nauthor: team\nshared-by: "${project}"\nawaits-review: true\n---\n${markup}`,
  );
  await d.dream({ review: true });

  const page = await openPage(d);
  await page.getByLabel('Project').selectOption(project);
  for (const view of ['Memories', 'Wiki', 'Sessions', 'Dreams', 'History', 'Context', 'Review']) {
    await openView(page, view);
    await page.getByRole('heading', { level: 1, name: view }).waitFor();
    const hasList = !['Context', 'Review'].includes(view);
    if (hasList) await page.locator('.master a.row').first().click();
    await sees(page.locator(hasList ? '.detail' : 'main'), '<script>window.ran = 1</script>');
    expect(await page.locator('main').locator('script, img, iframe, link, [onload], [onerror]').count(), view).toBe(0);
    const links = await page.locator('main a').evaluateAll((all) => all.map((link) => link.getAttribute('href')));
    expect(
      links.filter((href) => !href.startsWith('#/') && !href.startsWith(site.url)),
      view,
    ).toEqual([]);
  }
  expect([await page.evaluate(() => window.ran), site.requests]).toEqual([undefined, []]);

  await openView(page, 'Wiki');
  await rowsOf(page, 'Pages').first().click();
  const opening = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'an ordinary link' }).click();
  expect(await (await opening).evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);
});

browserTest('the policy stops a script or an image even if one got into the page', async () => {
  const [d, site] = [await daemon(), await otherSite()];
  const page = await openPage(d, { allowed: /Content Security Policy|Trusted/, elsewhere: site.url });
  await page.evaluate((url) => {
    window.refused = [];
    addEventListener('securitypolicyviolation', (event) => window.refused.push(event.effectiveDirective));
    const attempts = [
      () => Object.assign(document.createElement('img'), { src: `${url}/image.png` }),
      () => Object.assign(document.createElement('div'), { innerHTML: '<b>markup</b>' }),
      () => Object.assign(document.createElement('script'), { text: 'window.ran = 1' }),
      () => Object.assign(document.createElement('style'), { textContent: 'body { display: none }' }),
    ];
    for (const attempt of attempts)
      Promise.resolve()
        .then(() => document.body.append(attempt()))
        .catch(() => {});
    fetch(`${url}/data`).catch(() => {});
  }, site.url);
  await expect
    .poll(() => page.evaluate(() => [...new Set(window.refused)].sort()))
    .toEqual(['connect-src', 'img-src', 'require-trusted-types-for', 'style-src-elem']);
  expect([await page.evaluate(() => window.ran), site.requests]).toEqual([undefined, []]);
});

browserTest('a page on another port can neither read nor write, and its server is sent no secret', async () => {
  const [d, site] = [await daemon(), await otherSite()];
  await d.remember('A private note');
  const page = await openPage(d);
  const key = await page.evaluate(() => localStorage.getItem('dreamd-key'));
  const other = await page.context().newPage();
  await other.goto(site.url);
  const statuses = [];
  other.on('response', (response) => response.url().includes('/rpc') && statuses.push(response.status()));

  const outcome = await other.evaluate(
    async ({ url, key }) => {
      const call = { jsonrpc: '2.0', id: 1, method: 'memories.create', params: { body: 'planted' } };
      const post = { method: 'POST', body: JSON.stringify(call), credentials: 'include' };
      const read = (path, options) =>
        fetch(url + path, options)
          .then((response) => response.text())
          .catch(() => '');
      const frame = Object.assign(document.createElement('iframe'), { src: url });
      await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
      return {
        stored: [document.cookie, localStorage.length],
        answers: [
          await read('/v1/memories', { credentials: 'include' }),
          await read('/web/rpc', post),
          await read('/web/rpc', { ...post, mode: 'no-cors' }),
          await read('/rpc', { ...post, mode: 'no-cors' }),
          // Not even with the key.
          await read('/web/rpc', { ...post, headers: { authorization: `Bearer ${key}` } }),
        ],
      };
    },
    { url: d.url, key },
  );
  expect(outcome).toEqual({ stored: ['', 0], answers: ['', '', '', '', ''] });
  expect(statuses.filter((status) => status !== 403)).toEqual([]);
  expect(other.frames()[1].url()).not.toContain(d.url);
  expect(await d.bodies()).toEqual(['A private note']);
  expect(await page.context().cookies()).toEqual([]);
  expect(site.requests.length).toBeGreaterThan(0);
  expect(JSON.stringify(site.requests)).not.toContain(key);
});

browserTest(
  'a link works once and leaves the address, a reload stays signed in, and signing out says what to do',
  async () => {
    const d = await daemon();
    await d.remember('A private note');
    const link = await linkFor(d);
    const page = await openPage(d, { link });
    expect(page.url()).toBe(`${d.url}/`);
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(d.token);
    await page.reload();
    await sees(page, 'A private note');

    const stranger = await (await newProfile()).newPage();
    await stranger.goto(link);
    await sees(stranger, 'This link was already used');
    await sees(stranger, 'dreamd ui');
    await expectAccessible(stranger);
    await stranger.goto(await linkFor(d));
    await sees(stranger, 'A private note');

    await press(page, 'Sign out');
    await sees(page, 'dreamd ui');
    await page.reload();
    await sees(page, 'Sign in to dreamd');
  },
);

browserTest('a restart signs the page out, and unsaved text is still there after the next sign-in', async () => {
  const first = await daemon();
  await first.remember('Deploy on Fridays');
  const page = await openPage(first, { allowed: /Failed to load resource/ });
  await rowsOf(page, 'Memories').click();
  await press(page, 'Edit');
  await page.getByRole('textbox', { name: 'Text' }).fill('Deploy on Mondays');
  await first.stop();
  await sees(page, 'The daemon does not answer');

  const second = await daemon({ home: first.home, env: { DREAMD_PORT: new URL(first.url).port } });
  await sees(page, 'The daemon was restarted');
  const tab = await page.context().newPage();
  await tab.goto(await linkFor(second));
  await press(page, 'Save');
  await expect.poll(() => second.bodies()).toEqual(['Deploy on Mondays']);
});

browserTest('notes that are hard on a Markdown parser still open', async () => {
  const d = await daemon();
  const units = ['> ', '- ', '1. ', '*a ', '[', '[a](', '_a*', '<a ', '`a', '![', '\\', 'a@', '|a'];
  const page = await openPage(d);
  for (const [nth, unit] of units.entries()) {
    const { id } = await d.remember(`${unit.repeat(60_000 / unit.length)}end${nth}`);
    await page.goto(`${d.url}/#/memories?id=${id}`);
    await sees(page.locator('.prose'), `end${nth}`);
  }
});
