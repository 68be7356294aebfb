import { describe, expect, test } from 'vitest';
import { daemon, filesUnder } from '../support/daemon.js';

const lastChange = async (d) => (await d.get('/v1/changes')).items[0];

describe('the journal', () => {
  test('a revert restores every byte, and can itself be reverted', async () => {
    const d = await daemon();
    const { id } = await d.remember('keep me');
    const before = d.memoryFiles();
    const { change } = await d.delete(`/v1/memories/${id}`);
    const undo = await d.post(`/v1/changes/${change}/revert`);
    expect(d.memoryFiles()).toEqual(before);
    expect((await d.send('POST', `/v1/changes/${change}/revert`)).status).toBe(409);
    await d.post(`/v1/changes/${undo.id}/revert`);
    expect(await d.bodies()).toEqual([]);
  });

  test('one fact can be reverted alone, unless it was edited since', async () => {
    const d = await daemon();
    const { kept, changes } = await d.teach(['always use pnpm', 'never force push']);
    await d.patch(`/v1/memories/${kept[1]}`, { pinned: true });
    const revert = (memory) => d.send('POST', `/v1/changes/${changes[0]}/revert`, { memory });
    expect([(await revert()).status, (await revert(kept[1])).status, (await revert('other')).status]).toEqual([
      409, 409, 404,
    ]);
    expect((await revert(kept[0])).body.edits).toMatchObject([{ memory: kept[0], op: 'delete', after: null }]);
    expect(await d.bodies()).toEqual(['never force push']);
  });

  test('a purge leaves the text in no file', async () => {
    const d = await daemon();
    const { id } = await d.remember('always test the zanzibar flag');
    await d.remember('never skip a test');
    await d.dream();
    await d.get('/v1/search', { q: 'zanzibar' });
    await d.delete(`/v1/memories/${id}`);
    expect(Object.values(filesUnder(d.home)).join()).toContain('zanzibar');
    await d.delete(`/v1/memories/${id}?purge=true`);
    expect(Object.values(filesUnder(d.home)).join()).not.toContain('zanzibar');
    expect((await d.send('POST', `/v1/changes/${(await lastChange(d)).id}/revert`)).status).toBe(409);
  });

  test('erasing a session takes what only it supported, and a re-post does not bring it back', async () => {
    const d = await daemon();
    const said = [
      'always use the zanzibar linter',
      'never force push to main because of zanzibar outages',
      'fix the zanzibar page',
    ];
    await d.teach(said, { session: 'secret' });
    await d.teach('never force push to main', { session: 'other' });
    expect((await d.delete('/v1/sessions/secret')).forgotten).toHaveLength(1);
    expect(await d.all('/v1/memories')).toMatchObject([
      { body: 'never force push to main', evidence: [{ session: 'other' }] },
    ]);
    expect(await d.type([...said, 'something new'], { session: 'secret' })).toMatchObject({
      added: 1,
      skippedCount: 3,
    });
    expect(Object.values(filesUnder(d.home)).join()).not.toContain('zanzibar');
  });
});
