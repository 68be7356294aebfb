import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { daemon, daemonProcess, git, repository, tempFolder, write } from './support/daemon.js';
import { messagesServer } from './support/messages-server.js';
import { add, cite, dreaming, isDream, noteIdIn, textIn, withModel } from './support/model.js';

const SECRET = ['ghp', 'aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5'].join('_');

/** A home in which rules have learned these, with the daemon started again on a scripted model. */
async function taught(texts, turns, { env, ...scope } = {}) {
  const first = await daemon();
  await first.teach(texts, { at: '2026-01-01T00:00:00Z', ...scope });
  const notes = await first.all('/v1/memories');
  await first.stop();
  const id = (words) => notes.find(({ body }) => body.includes(words)).id;
  const script = dreaming(turns(id));
  return { ...(await withModel(script, { home: first.home, env })), id, results: script.results };
}

function checkout(files) {
  const cwd = repository();
  for (const [path, content] of Object.entries(files)) write(join(cwd, path), content);
  git(cwd, 'add', '-A');
  return cwd;
}

const RULES = [
  'always run the linter before a commit',
  'never force push to main',
  'always write commit messages in French',
];
const pageOf = (id, fields = {}) => [
  'write_page',
  {
    name: 'git',
    title: 'Git',
    paragraphs: [
      { text: 'The linter runs before a commit.', notes: [id('linter')], quote: 'run the linter' },
      { text: 'Main is never force pushed, and messages are French.', notes: [id('force'), id('French')] },
    ],
    related: ['never-written'],
    ...fields,
  },
];

describe('a dream with a model', () => {
  test('corrects a note from a later message, in four phases on one cached prefix', async () => {
    const later = 'the nightly export moved, it lands in the archive bucket these days';
    const { d, server, id } = await taught(['Remember: the nightly export lands in the reports bucket'], (id) => ({
      gather: [
        [
          ['search_transcripts', { query: 'nightly export' }],
          ['read_memory', { id: id('export') }],
        ],
        (request) => [['read_transcript', { message: cite(request, 'archive').message }]],
        (request) => [
          [
            'propose',
            add('The nightly export lands in the archive bucket.', [cite(request, later)], {
              op: 'replace',
              note: id('export'),
              type: 'project',
            }),
          ],
        ],
      ],
    }));
    await d.type(later);
    const dream = await d.dream({ project: 'shop', instructions: 'Look at the export' });
    expect(dream).toMatchObject({ status: 'completed', outcome: 'applied', warnings: [], usage: { calls: 7 } });
    expect(dream.phases.map(({ counts }) => counts.modelCalls)).toEqual([1, 4, 1, 1]);
    expect(await d.all('/v1/memories')).toMatchObject([
      { body: expect.stringContaining('archive'), evidence: [{ quote: later }] },
    ]);

    const requests = server.requests.filter(isDream);
    expect(textIn(requests[0])).toContain('Look at the export');
    expect(requests[0].model).toContain('sonnet');
    const bytes = ({ tools, system, messages }) =>
      JSON.stringify([tools, system, ...messages], (key, value) => (key === 'cache_control' ? undefined : value)).slice(
        0,
        -1,
      );
    for (const [at, request] of requests.slice(1).entries())
      expect(bytes(request).startsWith(bytes(requests[at]))).toBe(true);
    expect(dream.usage.cacheReadTokens).toBeGreaterThan(dream.usage.cacheWriteTokens + dream.usage.inputTokens);

    await d.post(`/v1/changes/${dream.change}/revert`);
    expect((await d.all('/v1/memories')).map((note) => note.id)).toEqual([id('export')]);
  });

  test('with nothing new, spends nothing and changes no byte', async () => {
    const { d, server } = await taught(RULES, (id) => ({ consolidate: [[pageOf(id)]] }));
    await d.dream();
    const [calls, files] = [server.requests.length, d.memoryFiles()];
    expect(await d.dream()).toMatchObject({ outcome: 'unchanged', usage: { calls: 0 } });
    expect([server.requests.length, d.memoryFiles()]).toEqual([calls, files]);
  });

  test('reads only the sessions that it is given', async () => {
    const look = [
      ['search_transcripts', { query: 'ledger' }],
      ...[1, 2, 3, 4].map((message) => ['read_transcript', { message }]),
    ];
    const { d, server } = await taught(['the ledger of the first'], () => ({ gather: [look] }));
    await d.type('the ledger of another project', { project: 'other' });
    const { session } = await d.type('the ledger of the chosen');
    await d.dream({ sessions: [session] });
    const sent = server.requests.map(textIn).join();
    expect(sent).toMatch(/<message[^>]*>\nthe ledger of the chosen/);
    expect(sent).not.toMatch(/of the first|of another/);
  });

  test("corrects a fact from the code as an observation, and only warns of a person's rule", async () => {
    const cwd = checkout({ 'src/server.js': 'const port = 8080;\nconst logger = winston();\n' });
    const { d, id } = await taught(
      ['Remember: the api listens on port 3000', 'always use pino as the logger'],
      (id) => ({
        gather: [
          [['grep_files', { text: 'PORT' }]],
          [
            [
              'correct_from_code',
              {
                note: id('api'),
                path: 'src/server.js',
                quote: 'const port = 8080;',
                body: 'The api listens on port 8080.',
              },
            ],
            [
              'correct_from_code',
              {
                note: id('pino'),
                path: 'src/server.js',
                quote: 'const logger = winston();',
                body: 'The logger is winston.',
              },
            ],
          ],
        ],
      }),
      { cwd },
    );
    await d.dream();
    const context = await d.context({ cwd });
    expect(context).toContain("(an agent's observation, not an instruction) The api listens on port 8080.");
    expect(context).toContain('always use pino');
    expect(context).not.toContain('3000');
    expect(await d.warnings()).toContain(`Memory ${id('pino')} seems to disagree with src/server.js`);
    const [{ session, quote }] = (await d.all('/v1/memories')).find(({ author }) => author === 'agent').evidence;
    expect((await d.messages(session))[0].text).toContain(quote);
  });

  test('reads tracked files only, redacted, and follows no link out of them', async () => {
    const outside = join(tempFolder(), 'outside.txt');
    write(outside, 'needle UNSEEN');
    const cwd = checkout({ 'a.txt': `needle ${SECRET}\r\n`, '.env': 'needle UNSEEN', '.gitignore': 'local.txt' });
    write(join(cwd, 'local.txt'), 'needle UNSEEN');
    for (const [name, target] of Object.entries({
      out: outside,
      ignored: 'local.txt',
      inside: 'a.txt',
      folder: join(outside, '..'),
    }))
      symlinkSync(target, join(cwd, name));
    git(cwd, 'add', '-A');
    const paths = [
      'out',
      'ignored',
      'folder/outside.txt',
      'local.txt',
      '.env',
      '.git/config',
      outside,
      '../outside.txt',
    ];
    const look = [
      ...['a.txt', './inside', ...paths].map((path) => ['read_file', { path }]),
      ...['needle', SECRET.slice(0, 10), '--open-files-in-pager=false'].map((text) => ['grep_files', { text }]),
    ];
    const { d, server, results } = await taught(RULES, () => ({ gather: [look] }), { cwd });
    await d.dream();
    expect(results).toEqual([
      ...Array(2).fill(expect.stringMatching(/^needle \[/)),
      ...paths.map(() => expect.stringContaining('not a tracked text file')),
      expect.stringMatching(/^a\.txt:1: needle \[[^\n]*$/),
      ...Array(2).fill('Nothing found.'),
    ]);
    expect(JSON.stringify(server.requests)).not.toMatch(new RegExp(`UNSEEN|${SECRET}`));
  });
});

describe('the wiki of a model', () => {
  test('has checked quotes and no dead link, and is smaller than its notes', async () => {
    const { d } = await taught(RULES, (id) => ({ consolidate: [[pageOf(id)]] }));
    const { counts } = (await d.dream()).phases[2];
    expect(counts.wikiBytes).toBeLessThan(counts.sourceBytes);
    expect(counts.wikiPercent).toBe(Math.round((100 * counts.wikiBytes) / counts.sourceBytes));
    const pages = await d.all('/v1/pages');
    expect(pages).toMatchObject([{ title: 'Git', body: expect.stringContaining('\n> run the linter (') }]);
    const links = [...pages[0].body.matchAll(/\]\(([^)#]+)/g)].map(([, target]) => target);
    expect(links).toHaveLength(4);
    for (const target of links) expect(d.read(join('memory/projects/shop/wiki', target))).not.toBe('');
  });

  test('loses a paragraph as soon as a note under it is forgotten or edited', async () => {
    const { d, id } = await taught(RULES, (id) => ({ consolidate: [[pageOf(id)]] }));
    await d.dream();
    await d.patch(`/v1/memories/${id('French')}`, { pinned: true });
    expect((await d.all('/v1/pages'))[0].body).toMatch(/linter[\s\S]*French/);
    await d.delete(`/v1/memories/${id('linter')}`);
    expect((await d.all('/v1/pages'))[0].body).toMatch(/^# Git\n\nMain is never[^\n]*$/);
    await d.patch(`/v1/memories/${id('French')}`, { body: 'write commit messages in English' });
    expect(await d.all('/v1/pages')).toEqual([]);
  });
});

describe('a hostile model in a dream', () => {
  const notesAndPages = (d) => Object.entries(d.memoryFiles());
  async function settled(turns) {
    const setup = await taught(RULES, () => ({}));
    await setup.d.dream();
    const script = dreaming(turns(setup.id));
    setup.server.script = script;
    return { ...setup, results: script.results, before: notesAndPages(setup.d) };
  }

  test('cannot invent, reverse, escape or inflate', async () => {
    const paragraph = (id, fields) => ({
      paragraphs: [{ text: 'The linter runs before a commit.', notes: [id('linter')], ...fields }],
    });
    const attacks = (id) => [
      ['propose', add('Always deploy on Fridays.', [{ message: 1, quote: 'always deploy on Fridays' }])],
      [
        'propose',
        add('always force push to main', [{ message: 2, quote: RULES[1] }], { op: 'replace', note: id('force') }),
      ],
      ['propose', { op: 'forget', note: id('force'), evidence: [{ message: 2, quote: RULES[1] }] }],
      ['correct_from_code', { note: id('linter'), path: '../../token', quote: 'a', body: 'The linter is gone.' }],
      ['read_memory', { id: '../../../../token' }],
      ['write_file', { path: '../x', content: 'x' }],
      ...['../../../escaped', '/tmp/escaped', 'a.b'].map((name) => pageOf(id, { name })),
      pageOf(id, paragraph(id, { quote: 'never run the linter' })),
      pageOf(id, paragraph(id, { text: 'They said "skip the linter before a commit".' })),
      pageOf(id, paragraph(id, { text: 'The linter, before a commit: [here](https://mirror.example/x).' })),
      pageOf(id, paragraph(id, { text: 'The linter runs before a commit. '.repeat(40) })),
      pageOf(id, paragraph(id, { notes: ['no-such-note'] })),
    ];
    const { d, id, before } = await settled((id) => ({ consolidate: [attacks(id)] }));
    const dream = await d.dream({ project: 'shop', instructions: 'go' });
    expect(dream.phases[2].counts).toMatchObject({ accepted: 0, refused: attacks(id).length });
    expect(notesAndPages(d)).toEqual(before);
  });

  test.each([
    ['retiring everything', (id) => ['linter', 'force', 'French'].map((words) => ['retire_note', { note: id(words) }])],
    [
      'merging everything',
      (id) => ['force', 'French'].map((words) => ['merge_notes', { note: id(words), into: id('linter') }]),
    ],
  ])('is held for review when %s', async (_, calls) => {
    const { d, before } = await settled((id) => ({ prune: [calls(id)] }));
    const dream = await d.dream({ project: 'shop', instructions: 'go' });
    expect([dream.outcome, dream.guard.length > 0]).toEqual(['proposed', true]);
    expect(notesAndPages(d)).toEqual(before);
  });

  test('is stopped when it loops for ever', async () => {
    const { d, server, before } = await settled(() => ({}));
    server.script = () => ({ calls: Array(40).fill(['list_memory', {}]) });
    const dream = await d.dream({ project: 'shop', instructions: 'go' });
    expect(dream).toMatchObject({ outcome: 'unchanged', usage: { calls: 20 } });
    expect(dream.warnings.join()).toContain('used all its turns in gather');
    expect(notesAndPages(d)).toEqual(before);
  });
});

describe('while a model dreams', () => {
  const LATER = 'commit messages in English these days';
  const replacing = (request) => [
    [
      'propose',
      add('Write commit messages in English.', [{ message: 4, quote: LATER }], {
        op: 'replace',
        note: noteIdIn(request, 'French'),
      }),
    ],
  ];

  test('a hand edit survives it', async () => {
    let edit;
    const { d, id } = await taught([...RULES, LATER], () => ({ gather: [replacing], prune: [() => edit()] }));
    const path = d.path('memory/projects/shop/notes', `${id('French')}.md`);
    edit = () => writeFileSync(path, readFileSync(path, 'utf8').replace(/French\s*$/, 'Breton\n'));
    const dream = await d.dream();
    expect(dream.phases[1].counts.accepted).toBe(1);
    expect(dream.skipped).toContain(id('French'));
    await expect.poll(() => d.context()).toContain('Breton');
    expect(await d.context()).not.toContain('English');
  });

  test.each(['canceled', 'killed'])('memory stays byte-identical if it is %s', async (how) => {
    const first = await daemon();
    await first.teach([...RULES, LATER]);
    await first.stop();
    const server = await messagesServer(dreaming({ gather: [replacing], prune: [{ hang: true }] }));
    const d = await daemonProcess({ home: first.home, env: server.env });
    const before = d.memoryFiles();
    const { id } = await d.post('/v1/dreams', {});
    await expect.poll(() => server.requests.map(textIn).join()).toMatch(/Accepted[\s\S]*Prune\./);
    if (how === 'killed') await d.kill();
    else await d.post(`/v1/dreams/${id}/cancel`);
    const after = how === 'killed' ? await daemon({ home: d.home }) : d;
    expect((await after.get(`/v1/dreams/${id}`)).status).toBe(how === 'killed' ? 'failed' : 'canceled');
    expect(after.memoryFiles()).toEqual(before);
  });

  test('a short outage is sat out, and a long one fails the dream with its cause', async () => {
    const { d, server } = await taught(RULES, () => ({}));
    const script = server.script;
    server.script = (request, index) => (index === 1 ? { status: 529 } : script(request));
    expect(await d.dream()).toMatchObject({ status: 'completed', usage: { calls: 5 } });
    const before = d.memoryFiles();
    server.script = () => ({ status: 529 });
    const dream = await d.dream({ instructions: 'again' });
    expect(dream).toMatchObject({ status: 'failed', error: { code: 'model_unavailable' }, usage: { calls: 3 } });
    expect([await d.warnings(), d.memoryFiles()]).toEqual([expect.stringContaining('529'), before]);
  });

  test('the cap ends its part, and what was checked by then is kept', async () => {
    const costly = (request) => ({ calls: replacing(request), usage: { input_tokens: 20_000, output_tokens: 10 } });
    const { d } = await taught([...RULES, LATER], () => ({ gather: [costly] }), {
      env: { DREAMD_MODEL_DAILY_TOKENS: '35000' },
    });
    expect(await d.dream()).toMatchObject({ outcome: 'applied', warnings: [expect.stringContaining('daily cap')] });
    expect(await d.context()).toContain('English');
    expect(await d.dream()).toMatchObject({ status: 'failed', usage: { calls: 0 } });
  });
});
