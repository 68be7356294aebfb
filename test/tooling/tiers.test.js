import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SLOW_FILES } from '../../vitest.config.js';
import { ROOT } from '../support/daemon.js';

test('every file that is listed as slow exists', () => {
  expect(SLOW_FILES.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
