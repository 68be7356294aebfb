import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadChecker } from '../../bench/histories.js';
import { readPrompts, readScenarios, runPrompts, runScenario } from '../../bench/scoring.js';
import { FORMAT_NAMES } from '../../src/ingest/formats/index.js';
import { daemon, ROOT } from '../support/daemon.js';

const SHARED = join(ROOT, '../shared');

if (!existsSync(SHARED)) {
  console.warn('Skipped: the real transcripts and evaluation sets, since ../shared is not there.');
  test.skip('real transcripts and evaluation sets need ../shared', () => undefined);
} else {
  const samples = JSON.parse(readFileSync(join(SHARED, 'transcripts/expected.json'), 'utf8')).filter(({ format }) =>
    FORMAT_NAMES.includes(format),
  );
  const postSample = (d, file) => d.post('/v1/transcripts', readFileSync(join(SHARED, 'transcripts', file)));

  describe('real transcripts', () => {
    test.each(samples)('$file', async ({ file, format, human, notHuman, assistant, humanCount }) => {
      const d = await daemon();
      const posted = await postSample(d, file);
      expect(posted).toMatchObject({ format, skipped: [] });
      const messages = await d.messages(posted.session);
      const textsOf = (origin) =>
        messages.filter((message) => message.origin === origin).map((message) => message.text);
      for (const text of human) expect(textsOf('human').join('\n')).toContain(text);
      for (const text of notHuman) expect(textsOf('human').join('\n')).not.toContain(text);
      for (const text of assistant) expect(textsOf('assistant').join('\n')).toContain(text);
      if (humanCount !== null) expect(textsOf('human')).toHaveLength(humanCount);
      expect(await postSample(d, file)).toMatchObject({ session: posted.session, added: 0, total: posted.total });
    });

    test('go through the idle gate and a dream to a context, with nothing from an instructions file', async () => {
      const d = await daemon({ env: { DREAMD_EXTRACT_IDLE: '50ms' } });
      const projects = new Map();
      for (const { file } of samples) projects.set(file, (await postSample(d, file)).project);
      await expect.poll(async () => (await d.get('/v1/status')).sessions).toMatchObject({ waiting: 0, failed: 0 });
      expect((await d.dream()).status).toBe('completed');
      const project = projects.get('samples/claude-code/queued-prompt.jsonl');
      expect(projects.get('samples/codex/parent-with-notifications.jsonl')).toBe(project);
      expect(await d.context({ project, recent: 5 })).toMatch(/claude-code session[\s\S]*codex session/);
      expect((await d.bodies()).join()).not.toContain('bun');
    });
  });

  describe('evaluation sets', () => {
    // The rules were written with this set in view, so a floor guards them without tying them to each of its cases.
    test('at least 20 of the 22 scenarios that need no model pass', async () => {
      const scenarios = readScenarios(join(SHARED, 'extraction/scenarios.json')).filter(
        ({ needsModel }) => !needsModel,
      );
      const failed = [];
      for (const scenario of scenarios) {
        const { faults } = await runScenario(scenario);
        if (faults.length > 0) failed.push({ name: scenario.name, faults });
      }
      expect(scenarios.length - failed.length, JSON.stringify(failed)).toBeGreaterThanOrEqual(20);
    });

    test('rules keep little junk from the real histories, and what was plainly stated', async () => {
      const checker = await loadChecker();
      const results = [];
      for (const name of ['cipher-box', 'chkit'])
        results.push(await checker.scoreHistory((await daemon()).home, checker.readHistory(name), { dreamEvery: 30 }));
      const { explicit, junk } = checker.total(results);
      expect(explicit.got).toBeGreaterThanOrEqual(4);
      expect(junk.got / junk.of).toBeLessThan(0.2);
    });

    test('at most 2 of the 215 prompts labelled skip give a note, and at least 3 of the 10 labelled keep', async () => {
      const prompts = readPrompts(join(SHARED, 'extraction/prompts.jsonl'));
      const givingNotes = async (wanted) =>
        (await runPrompts(prompts.filter(({ label }) => label === wanted))).filter(({ notes }) => notes.length > 0)
          .length;
      expect(await givingNotes('skip')).toBeLessThanOrEqual(2);
      expect(await givingNotes('keep')).toBeGreaterThanOrEqual(3);
    });
  });
}
