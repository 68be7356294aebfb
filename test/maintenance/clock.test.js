import { utimesSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ClockWatch } from '../../src/maintenance/clock-watch.js';
import { openDatabase } from '../../src/storage/database.js';
import { DAY, HOUR } from '../../src/util/time.js';
import { daemon, tempFolder, write } from '../support/daemon.js';

describe('a clock that jumps', () => {
  test('ahead: status says so, and retention removes nothing, even after a restart', async () => {
    let ahead = 0;
    const options = { env: { DREAMD_RETENTION_TRANSCRIPTS: '1d' }, clock: () => Date.now() + ahead };
    const first = await daemon(options);
    await first.teach('what about the walrus?', { session: 's' });
    ahead = 3650 * DAY;
    expect(await first.warnings()).toMatch(/clock jumped ahead.*Retention waits/);
    await first.stop();

    const d = await daemon({ ...options, home: first.home });
    await d.dream();
    expect(await d.warnings()).toContain('clock jumped ahead');
    expect((await d.messages('s'))[0].text).toBe('what about the walrus?');
    ahead = 0;
    expect(await d.warnings()).toBe('');
  });

  test('back: status says so, and neither extraction nor dreams wait for the old time', async () => {
    const first = await daemon({ clock: () => Date.now() + 365 * DAY });
    await first.teach('always use pnpm');
    await first.dream();
    await first.type('never use yarn');
    await first.stop();

    const env = { DREAMD_EXTRACT_IDLE: '1ms', DREAMD_DREAM_SCHEDULE: '* * * * * *', DREAMD_DREAM_MIN_SESSIONS: '1' };
    const d = await daemon({ home: first.home, env });
    expect(await d.warnings()).toContain('clock jumped back');
    await d.type('hello');
    await expect.poll(() => d.bodies()).toEqual(['always use pnpm', 'never use yarn']);
    await expect.poll(async () => (await d.all('/v1/dreams')).map(({ trigger }) => trigger)).toContain('schedule');
  });

  test('sleep is no jump, and a new time is believed after a day of running on it', () => {
    const db = openDatabase(`${tempFolder()}/dreamd.db`);
    onTestFinished(() => db.close());
    let [now, up] = [Date.now(), 0];
    const watch = new ClockWatch(
      db,
      () => now,
      () => {},
      () => up,
    );
    const after = (clock, uptime) => {
      [now, up] = [now + clock, up + uptime];
      return watch.check()?.by;
    };
    expect([
      after(0, 0),
      after(30 * DAY, 30 * DAY),
      after(2 * DAY, 0),
      after(23 * HOUR, 23 * HOUR),
      after(HOUR, HOUR),
    ]).toEqual([undefined, undefined, 2 * DAY, 2 * DAY, undefined]);
  });

  test('a dream lock from the future is reclaimed', async () => {
    const d = await daemon();
    write(d.path('dream.pid'), String(process.ppid));
    utimesSync(d.path('dream.pid'), new Date(Date.now() + DAY), new Date(Date.now() + DAY));
    expect((await d.dream()).status).toBe('completed');
  });
});
