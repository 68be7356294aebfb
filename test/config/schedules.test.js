import { expect, test } from 'vitest';
import { cli, daemon, newHome } from '../support/daemon.js';

test('a schedule with a day of the month and a weekday runs when both match, and config and doctor say so', async () => {
  const env = { DREAMD_DREAM_SCHEDULE: '0 3 13 * fri', DREAMD_SYNC_SCHEDULE: '0 0 3 * * 1' };
  const next = new Date((await (await daemon({ env })).get('/v1/status')).dream.next);
  expect([next.getUTCDate(), next.getUTCDay()]).toEqual([13, 5]);
  for (const command of ['config', 'doctor'])
    expect((await cli(newHome(), [command], { env })).stdout.match(/\S+(?= runs only when)/g)).toEqual([
      'dream.schedule',
    ]);
});
