import { once } from 'node:events';
import { createServer } from 'node:http';
import axe from 'axe-core';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser, launchBrowser } from '../../bench/web/browser.js';
import { fillWithSample } from '../../bench/web/sample.js';
import { connect } from '../../src/client/client.js';
import { homeOf } from '../../src/config/home.js';
import { daemon } from './daemon.js';

const hasBrowser = findBrowser() !== undefined;
if (!hasBrowser)
  console.warn('Skipped: the web page in a browser, which needs Chromium on PATH or DREAMD_TEST_BROWSER.');

export const browserTest = test.skipIf(!hasBrowser);

/** A browser with a profile of its own, until the test ends. */
export async function newProfile(options = {}) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  return browser.newContext({ viewport: { width: 1360, height: 820 }, ...options });
}

export const linkFor = async (d) => d.url + (await d.post('/v1/web/links')).path;

/** A signed-in tab. The test fails on a request to a third origin, or on a console error that `allowed` does not match. */
export async function openPage(d, { link, allowed, elsewhere = d.url, ...options } = {}) {
  const page = await (await newProfile(options)).newPage();
  const faults = [];
  page.on(
    'console',
    (line) => /error|warning/.test(line.type()) && !allowed?.test(line.text()) && faults.push(line.text()),
  );
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on(
    'request',
    (request) => [d.url, elsewhere].includes(new URL(request.url()).origin) || faults.push(request.url()),
  );
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(link ?? (await linkFor(d)));
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  return page;
}

/** A daemon with a month of work in it, and a dream that waits for review. */
export async function sampleDaemon() {
  let offset = 0;
  const d = await daemon({ clock: () => Date.now() + offset });
  await fillWithSample(await connect({ home: d.home }), homeOf({ DREAMD_HOME: d.home }), (ms) => {
    offset = ms - Date.now();
  });
  return d;
}

export const openView = (page, name) => page.getByRole('navigation', { name: 'Main' }).getByText(name).click();
export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
export const rowsOf = (page, list) => page.getByRole('list', { name: list, exact: true }).locator('> li');
export const sees = (within, text) => within.getByText(text).first().waitFor();

export const detailOf = (page, name) => page.getByRole('region', { name, exact: true });
export const told = (page, text) => sees(page.getByRole('status'), text);

/** Opens a view with these parameters, as a link in the page would. */
export const visit = (page, view, params = {}) =>
  page.evaluate((hash) => location.assign(hash), `#/${view}?${new URLSearchParams(params)}`);

/** Runs `handle` on the page's next call of `method`, before the daemon gets it. */
async function interceptOnce(page, method, handle) {
  let isDone = false;
  await page.route('**/web/rpc', (route) => {
    if (isDone || route.request().postDataJSON().method !== method) return route.fallback();
    isDone = true;
    return handle(route);
  });
}

export const overtake = (page, method, change) =>
  interceptOnce(page, method, (route) => change().then(() => route.fallback()));

/** The daemon does the work, but its answer never arrives. */
export const loseAnswer = (page, method) =>
  interceptOnce(page, method, (route) => route.fetch().then(() => route.abort()));

/** Clicks twice in one place, with time between for the page to move another button there. */
export async function slowDoubleClick(page, button, hasActed) {
  await button.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await button.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await hasActed();
  await expect.poll(() => page.locator('.button[aria-disabled]:not(.pager *)').count()).toBe(0);
  const calls = [];
  page.on('request', (request) => calls.push(request.postDataJSON()?.method));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  // A write would have been sent before the next poll.
  await page.waitForRequest((request) => request.postDataJSON()?.method === 'web.state');
  expect(calls.filter((method) => /settle|forget|revert|update/.test(method))).toEqual([]);
}

/** Fails on any finding of axe, however mild. */
export async function expectAccessible(page) {
  await expect.poll(() => page.locator('.loading, .button[aria-disabled]:not(.pager *)').count()).toBe(0);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
  const findings = violations.flatMap(({ id, impact, nodes }) => nodes.map((node) => `${impact} ${id}: ${node.html}`));
  expect(findings, page.url()).toEqual([]);
  expect(passes.map(({ id }) => id)).toContain('color-contrast');
}

/** Another origin on this host, which records what reaches it. */
export async function otherSite() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    response.setHeader('content-type', 'text/html').end('<!doctype html><title>Another site</title>');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
