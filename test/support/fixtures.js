import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { newHome, ROOT } from './daemon.js';

export const FIXTURES = join(ROOT, 'test/fixtures/homes');

/** A copy of a home that an earlier version wrote. */
export function fixtureHome(name) {
  const home = newHome();
  cpSync(join(FIXTURES, name, 'home'), home, { recursive: true });
  return home;
}
