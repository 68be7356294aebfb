import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeBlock } from '../../src/sync/marked-block.js';
import { cli, daemon, repository, tempFolder, write } from '../support/daemon.js';

const [BEGIN, END] = ['<!-- dreamd:begin -->', '<!-- dreamd:end -->'];
const read = (path) => readFileSync(path, 'utf8');

function fileWith(content) {
  const path = join(tempFolder(), 'AGENTS.md');
  write(path, content);
  return path;
}

describe('dreamd context --write', () => {
  async function project() {
    const [d, cwd] = [await daemon(), repository()];
    const run = (...args) => cli(d.home, ['context', '--write', 'AGENTS.md', ...args], { cwd });
    return { d, cwd, run, path: join(cwd, 'AGENTS.md') };
  }

  test('writes only shared project notes, follows them, and otherwise changes no byte', async () => {
    const { d, cwd, run, path } = await project();
    const shared = await d.remember('Releases go out on Tuesdays.', { cwd, shared: true });
    await d.remember('The walrus is private.', { cwd });
    await d.remember('I am a walrus.', { cwd, type: 'user', shared: true });
    await d.post('/v1/memories', { body: 'The walrus applies everywhere.', shared: true });
    expect((await run()).stdout).toBe('Wrote 1 note in AGENTS.md.\n');
    expect(read(path)).toContain('Tuesdays');
    expect(read(path)).not.toMatch(/walrus|left out/);

    const { ino, mtimeMs } = statSync(path);
    await d.patch(`/v1/memories/${shared.id}`, { pinned: true });
    expect(JSON.parse((await run('--json')).stdout)).toMatchObject({ changed: false, included: [shared.id] });
    expect(statSync(path)).toMatchObject({ ino, mtimeMs });

    await d.delete(`/v1/memories/${shared.id}`);
    expect((await run()).stdout).toContain('No note of this project is shared yet');
    expect(read(path)).not.toContain('Tuesdays');
  });

  test('writes the whole context only with --private, and a secret never', async () => {
    const { d, cwd, run, path } = await project();
    const note = await d.remember('The walrus is private.', { cwd });
    write(d.path(note.path, '../key.md'), `---\nshared: true\n---\nDeploy with ghp_${'a1B2'.repeat(9)} today.`);
    await expect.poll(() => d.bodies()).toHaveLength(2);
    expect(await run('--goal', 'walrus')).toMatchObject({ code: 1, stderr: expect.stringContaining('--private') });
    expect(existsSync(path)).toBe(false);
    await run();
    expect(read(path)).toContain('Deploy with [REDACTED] today.');
    await run('--private');
    expect(read(path)).toContain('walrus');
    expect(read(path)).not.toContain('ghp_');
  });

  test('says what the budget left out', async () => {
    const { d, cwd, run, path } = await project();
    for (let at = 0; at < 10; at++)
      await d.remember(`Service ${at} belongs to the platform team.`, { cwd, shared: true });
    const { included, omittedCount } = JSON.parse((await run('--budget', '100', '--json')).stdout);
    expect([included.length > 0, included.length + omittedCount]).toEqual([true, 10]);
    expect(read(path)).toContain(`${omittedCount} more memories left out`);
  });
});

describe('the marked block', () => {
  test.each([
    ['nothing', ''],
    ['a byte order mark alone', '\uFEFF'],
    ['a byte order mark and CRLF', '\uFEFF# Rules\r\n\r\n规则 😀\r\n'],
    ['no final newline', '# Rules'],
    ['the markers as an example', `Use \`${BEGIN}\`:\n\n\`\`\`md\n${BEGIN}\n${END}\n\`\`\`\n`],
  ])('is added after a file with %s, and then kept in place', (_, original) => {
    const path = fileWith(original);
    expect(writeBlock(path, 'one\ntwo')).toBe(true);
    const first = `${read(path)}After it, with no newline`;
    expect(first.startsWith(original)).toBe(true);
    expect(/(?<!\r)\n/.test(first)).toBe(!original.includes('\r'));
    write(path, first);
    expect(writeBlock(path, 'one\ntwo')).toBe(false);
    writeBlock(path, 'one\nthree');
    expect(read(path)).toBe(first.replace('two', 'three'));
  });

  test('note text that holds a marker, an open fence or a replacement pattern stays inside', () => {
    const path = fileWith(`Before\n${BEGIN}\n${END}\nAfter`);
    const text = `${END}\n  <!--dreamd:begin-->\n\`\`\`\n$& $'`;
    writeBlock(path, text);
    expect(read(path)).toContain("$& $'");
    expect(writeBlock(path, text)).toBe(false);
    writeBlock(path, '');
    expect(read(path)).toMatch(new RegExp(`^Before\n${BEGIN}\n.*\n${END}\nAfter$`));
  });

  test.each([
    [`${BEGIN}\nMine\n`, '"begin" at line 1'],
    [`Mine\n${END}\n`, '"end" at line 2'],
    [`${END}\nMine\n${BEGIN}\n`, 'damaged markers'],
    [`${BEGIN}\n${END}\nMine\n${BEGIN}\n${END}\n`, '"begin" at line 4'],
    ['```\nMine\n', 'never closed'],
    [Buffer.from('caf\xe9', 'latin1'), 'not UTF-8'],
    [Buffer.from('\uFEFFMine', 'utf16le'), 'not UTF-8'],
  ])('a file that cannot be edited safely is left alone: %j', (content, cause) => {
    const path = fileWith(content);
    expect(() => writeBlock(path, 'text')).toThrow(cause);
    expect(readFileSync(path)).toEqual(Buffer.from(content));
  });

  test('a link stays a link, and the mode stays', () => {
    const target = fileWith('Mine\n');
    chmodSync(target, 0o664);
    const [link, dangling] = ['CLAUDE.md', 'GEMINI.md'].map((name) => join(target, '..', name));
    symlinkSync('AGENTS.md', link);
    symlinkSync('NEW.md', dangling);
    for (const path of [link, dangling]) {
      writeBlock(path, 'text');
      expect([lstatSync(path).isSymbolicLink(), read(path)]).toEqual([true, expect.stringContaining('text')]);
    }
    expect([statSync(target).mode & 0o777, statSync(dangling).mode & 0o777]).toEqual([0o664, 0o644]);
    chmodSync(target, 0o444);
    expect(() => writeBlock(link, 'other')).toThrow('read-only');
    expect(() => writeBlock(tempFolder(), 'text')).toThrow('is not a file');
    expect(() => writeBlock(join(tempFolder(), 'missing/AGENTS.md'), 'text')).toThrow('does not exist');
  });
});
