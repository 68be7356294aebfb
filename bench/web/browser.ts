import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

const onPath = (name: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => resolve(folder, name))
    .find(existsSync);

/** DREAMD_TEST_BROWSER names a program. If that is not there, launching it fails, and nothing is skipped. */
export function findBrowser(): string | undefined {
  const named = process.env.DREAMD_TEST_BROWSER;
  return named ? (onPath(named) ?? named) : NAMES.map(onPath).find(Boolean);
}

export function launchBrowser(): Promise<Browser> {
  const executablePath = findBrowser();
  if (!executablePath) throw new Error('There is no Chromium on PATH. Install it, or set DREAMD_TEST_BROWSER.');
  return chromium.launch({ executablePath, args: OFFLINE });
}
