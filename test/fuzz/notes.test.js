import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BrokenFile } from '../../src/notes/front-matter.js';
import { readIndexLines, renderIndexes } from '../../src/notes/index-file.js';
import { pagePath, placeOf } from '../../src/notes/layout.js';
import { cleanBody, newNote } from '../../src/notes/note.js';
import { parseNote, renderNote } from '../../src/notes/note-file.js';
import { linksIn, parsePage } from '../../src/notes/page.js';
import { LIMITS } from '../../src/util/limits.js';
import { daemon, write } from '../support/daemon.js';
import { damaged, finishes, floods, fuzz, textOf } from '../support/fuzz.js';

const NOW = '2026-03-04T10:00:00.000Z';
const SCOPE = { project: 'shop', subagent: null };
const PIECES = [
  ...['---\n', '\n---\n', '\n...\n', 'name: ', 'type: ', 'cues: ', 'evidence:\n  - ', 'pinned: ', 'said: ', 'seal: '],
  ...['&a ', '*a', '!!binary ', '? ', '- ', '|\n', '__proto__: ', '1e999', 'null', '# ', '<!--', '-->', 'use pnpm'],
  ...['- [a](notes/a.md) — ', '- [', '](', '[[', '<<<<<<< '],
];
const text = textOf(PIECES);
const bodies = text.map((words) => cleanBody(`x${words}`));

const NOTE = newNote(SCOPE, 'Use pnpm.', NOW, {
  id: 'm1',
  cues: ['npm'],
  evidence: [{ session: 's', message: 'm', quote: 'use pnpm', at: NOW }],
});
const identity = { ...SCOPE, id: NOTE.id, path: NOTE.path, revision: 1 };

/** Undefined if the file is refused as broken. Anything else that is thrown fails the test. */
const orBroken = (parse) => (content) => {
  try {
    return parse(content);
  } catch (error) {
    if (!(error instanceof BrokenFile)) throw error;
  }
};
const readNote = orBroken((content) => parseNote(content, identity, NOW));
const readPage = orBroken((content) => {
  const path = pagePath(SCOPE, 'testing');
  return linksIn(parsePage(content, path, placeOf(path)).body, path);
});

function expectFirstLineRead(rest) {
  const content = `- [pnpm](notes/m1.md) — See [[testing]].\n${rest}`;
  expect(readIndexLines(content)[0]).toEqual({ text: 'See [[testing]].', target: 'notes/m1.md' });
  expect(readPage(content).map(({ label }) => label)).toContain('testing');
}

describe('a note file', () => {
  test('is read or called broken, and what was read can be written over it', () => {
    let readable = 0;
    fuzz(
      2000,
      fc.property(
        fc.oneof(
          damaged(renderNote(NOTE), PIECES),
          text.map((fields) => `---\n${fields}\n---\nx`),
        ),
        (content) => {
          const note = readNote(content);
          if (!note) return;
          readable++;
          expect(readNote(renderNote(note, content))).toMatchObject({ type: note.type, body: note.body });
        },
      ),
    );
    expect(readable).toBeGreaterThan(550);
  });

  test.each(['\u2028]key: 1', '\u3000]key: 1', '? \u00a0', 'a: &\u0001 1\nb: *\u0001', 'a: &\u3000 1'])(
    'can be written over when its front matter is %j',
    (yaml) => {
      const content = `---\n${yaml}\n---\nx`;
      expect(readNote(renderNote(readNote(content), content))?.body).toBe('x');
    },
  );

  test('gives back the words that were written', () =>
    fuzz(
      1000,
      fc.property(bodies, bodies, (body, quote) => {
        const note = { ...NOTE, body, cues: [quote], evidence: [{ session: quote, message: 'm', quote, at: NOW }] };
        expect(readNote(renderNote(note))).toEqual(note);
      }),
    ));

  test('gets through floods in its front matter, and keeps its body unless it is called broken', () => {
    const notes = [...floods(PIECES, LIMITS.noteBytes / 16)].flatMap(
      (flood) => finishes(readNote, `---\n${flood}\n---\nUse pnpm.`) ?? [],
    );
    for (const { body } of notes) expect(body).toMatch(/Use pnpm\.$/);
    expect(notes.length).toBeGreaterThan(45);
  });
});

describe('an index', () => {
  test('reads back as one line for each of its notes, whatever they say', () =>
    fuzz(
      1000,
      fc.property(fc.array(bodies, { maxLength: 4 }), fc.option(bodies), (texts, name) => {
        const notes = texts.map((body) => newNote(SCOPE, body, NOW, { name }));
        const lines = readIndexLines(renderIndexes(SCOPE, notes, []).get('MEMORY.md'));
        expect(lines.map(({ target }) => target).sort()).toEqual(notes.map(({ id }) => `notes/${id}.md`).sort());
      }),
    ));

  test('changes no note that speaks of comments, or whose line has a remark after it', async () => {
    const d = await daemon();
    const bodies = ['Close each <!-- with care.', 'Mark drafts with <!-- draft --> on top.', 'Use pnpm.'];
    for (const body of bodies) await d.remember(body);
    await d.stop();
    const index = 'memory/projects/shop/MEMORY.md';
    write(d.path(index), d.read(index).replace('Use pnpm.', '$& <!-- ask why -->'));
    expect(await (await daemon({ home: d.home })).bodies()).toEqual(bodies);
  });

  test('and a wiki page take any text, and the line before it is still read', () =>
    fuzz(
      2000,
      fc.property(text, (content) => expectFirstLineRead(content)),
    ));

  test('and a wiki page get through floods', () => {
    for (const flood of floods(PIECES, 4 * LIMITS.noteBytes)) finishes(expectFirstLineRead, flood);
  });
});
