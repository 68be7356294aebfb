import { appendFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { daemon, write } from '../support/daemon.js';

const NOTES = 'memory/projects/shop/notes';
const INDEX = 'memory/projects/shop/MEMORY.md';
const lastChange = async (d) => (await d.get('/v1/changes')).items[0];

describe('hand edits', () => {
  test('a changed file is served, journaled, and keeps its unknown keys and comments', async () => {
    const d = await daemon();
    const { id, path } = await d.remember('deploy on Monday');
    write(
      d.path(path),
      d
        .read(path)
        .replace(/Monday\n$/, 'Tuesday\n')
        .replace('type:', '# mine\nowner: ops\ntype:'),
    );
    await expect.poll(() => d.context()).toContain('Tuesday');
    expect(await lastChange(d)).toMatchObject({ cause: 'hand-edit', edits: [{ memory: id, op: 'update' }] });
    expect(d.read(INDEX)).not.toContain('Monday');
    expect(await d.patch(`/v1/memories/${id}`, { pinned: true })).toMatchObject({ handWritten: true, revision: 3 });
    expect(d.read(path)).toContain('# mine\nowner: ops\n');
  });

  test('an edit that the watcher has not seen yet still wins', async () => {
    const d = await daemon();
    const { id, path } = await d.remember('first');
    write(d.path(path), 'by hand');
    expect((await d.send('PATCH', `/v1/memories/${id}`, { body: 'by the API', ifRevision: 1 })).status).toBe(409);
    expect(d.read(path)).toBe('by hand');
  });

  test('a dropped file is a note, in a new folder too, however it was saved', async () => {
    const d = await daemon();
    write(d.path(NOTES, 'plain note.md'), 'No front matter.\n');
    write(
      d.path('memory/user/notes/plain note.md'),
      Buffer.from('\uFEFF---\r\ntype: Reference\r\n---\r\n\r\nFrom Notepad.\r\n', 'utf16le'),
    );
    write(d.path(NOTES, '.hidden.md'), 'an editor file');
    await expect.poll(() => d.bodies()).toEqual(['From Notepad.', 'No front matter.']);
    expect(await d.bodies({ type: 'reference' })).toEqual(['From Notepad.']);
    expect(d.read(`${NOTES}/plain note.md`)).toBe('No front matter.\n');
    expect(d.read(INDEX)).toContain('(notes/plain%20note.md)');
  });

  test('a line added to MEMORY.md becomes one note, and a reworded line rewords its note', async () => {
    const d = await daemon();
    await d.remember('tabs for Go');
    write(d.path(INDEX), `${d.read(INDEX).replace('tabs for Go', 'tabs for Make')}- Always squash.\n`);
    await d.remember('written meanwhile');
    await expect.poll(() => d.bodies()).toEqual(['Always squash.', 'tabs for Make', 'written meanwhile']);
    await d.stop();
    appendFileSync(d.path(INDEX), 'added while stopped\n');
    expect(await (await daemon({ home: d.home })).bodies()).toEqual([
      'Always squash.',
      'added while stopped',
      'tabs for Make',
      'written meanwhile',
    ]);
  });

  test('broken front matter is a warning, and the file is never overwritten', async () => {
    const d = await daemon();
    const { kept } = await d.teach(['always use pnpm', 'never force push']);
    const path = `${NOTES}/${kept[0]}.md`;
    const [good, broken] = [d.read(path), '---\nname: [oops\n---\nalways use pnpm\n'];
    write(d.path(path), broken);
    await expect.poll(() => d.warnings()).toContain(path);
    expect(await d.bodies()).toEqual(['never force push']);
    expect((await d.send('PATCH', `/v1/memories/${kept[0]}`, { pinned: true })).status).toBe(409);
    await d.dream();
    await d.stop();
    const restarted = await daemon({ home: d.home });
    expect([d.read(path), await restarted.warnings()]).toEqual([broken, expect.stringContaining(path)]);
    write(d.path(path), good);
    await expect.poll(() => restarted.warnings()).toBe('');
    expect(await restarted.bodies()).toHaveLength(2);
  });

  test('a link out of the folder is not followed', async () => {
    const d = await daemon();
    await d.remember('a note');
    symlinkSync(d.path('token'), d.path(NOTES, 'link.md'));
    await expect.poll(() => d.warnings()).toContain('link.md is a link');
    expect(await d.bodies()).toEqual(['a note']);
  });

  test('deleting a file forgets it, but saving by rename or moving it does not', async () => {
    const d = await daemon();
    const said = [['always use pnpm', 'never force push', 'always pin versions'], { at: '2026-01-01T00:00:00Z' }];
    const [saved, deleted, moved] = (await d.teach(...said)).kept.map((id) => d.path(NOTES, `${id}.md`));
    await d.remember('mine', { project: undefined });
    renameSync(saved, `${saved}~`);
    // Long enough for the watcher to see it gone, and too short for it to count as deleted.
    await sleep(200);
    renameSync(`${saved}~`, saved);
    renameSync(moved, moved.replace('projects/shop', 'user'));
    rmSync(deleted);
    await expect.poll(() => d.bodies({ project: 'shop', only: 'project' })).toEqual(['always use pnpm']);
    await d.teach(...said);
    expect(await d.bodies()).toEqual(['always pin versions', 'always use pnpm', 'mine']);
  });

  test.each(['memory', NOTES])('a missing %s pauses writes until the person restores it', async (folder) => {
    const d = await daemon();
    const { path } = await d.remember('precious');
    // In one step, since the daemon writes a missing MEMORY.md again, which fails a deletion that is under way.
    renameSync(d.path(folder), d.path('trash'));
    rmSync(d.path('trash'), { recursive: true });
    await expect.poll(() => d.warnings()).toContain('paused');
    expect((await d.send('POST', '/v1/memories', { body: 'x' })).body.error.code).toBe('memory_paused');
    await d.type('remember that the queue is FIFO');
    await d.post('/v1/deletion/confirm', { action: 'restore' });
    await expect.poll(() => d.bodies()).toEqual(['precious', 'the queue is FIFO']);
    // While the folder is missing the watcher polls each second. The edit must come after its last poll.
    await sleep(1500);
    write(d.path(path), 'still watched');
    await expect.poll(() => d.context()).toContain('still watched');
  });

  test('a mass deletion waits across a restart, until the person lets it go', async () => {
    const first = await daemon();
    const memories = [];
    for (let index = 0; index < 8; index++) memories.push(await first.remember(`fact ${index}`));
    await first.stop();
    for (const { path } of memories.slice(2)) rmSync(first.path(path));
    const d = await daemon({ home: first.home });
    expect(await d.warnings()).toContain('6 files');
    await d.post('/v1/deletion/confirm', { action: 'forget' });
    expect([await d.warnings(), await d.bodies()]).toEqual(['', ['fact 0', 'fact 1']]);
    await d.post(`/v1/changes/${(await lastChange(d)).id}/revert`);
    expect(await d.bodies()).toHaveLength(8);
  });
});
