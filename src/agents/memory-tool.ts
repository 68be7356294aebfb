import { z } from 'zod';
import type { Draft } from '../notes/draft.js';
import type { Scope } from '../notes/layout.js';
import { cleanBody, isProtected, type Note, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { redact } from '../text/redact.js';
import { byteLength } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';

// Anthropic's memory tool sees a folder, /memories. Each of its files is an observation in one scope, with
// the path in its front matter, so no path ever reaches the file system. The scope's other notes show under notes/.

const path = z.string().max(512);

export const memoryCommand = z.discriminatedUnion('command', [
  z.object({ command: z.literal('view'), path, view_range: z.array(z.int()).length(2).nullish() }),
  z.object({ command: z.literal('create'), path, file_text: z.string() }),
  z.object({ command: z.literal('str_replace'), path, old_str: z.string().min(1), new_str: z.string().nullish() }),
  z.object({ command: z.literal('insert'), path, insert_line: z.int(), insert_text: z.string() }),
  z.object({ command: z.literal('delete'), path }),
  z.object({ command: z.literal('rename'), old_path: path, new_path: path }),
]);

export type MemoryCommand = z.infer<typeof memoryCommand>;

const ROOT = '/memories';
const OTHERS = `${ROOT}/notes`;

const refusal = (message: string, hint = `View ${ROOT} to see what is there.`): DreamdError =>
  new DreamdError('invalid_request', message, hint);

function validPath(given: string): string {
  const clean = given.replace(/\/+/g, '/').replace(/\/$/, '');
  const escapes = /(?:^|\/)\.\.?(?:\/|$)|\\|%2e|%2f|%5c|\p{Cc}/iu.test(clean);
  if (escapes || !`${clean}/`.startsWith(`${ROOT}/`) || redact(clean) !== clean)
    throw refusal(`${redact(given)} is not a plain path under ${ROOT}.`);
  return clean;
}

const isUnder = (file: string, folder: string): boolean => `${file}/`.startsWith(`${folder}/`);

class MemoryFolder {
  private readonly files: Map<string, Note>;

  constructor(
    store: MemoryStore,
    private readonly scope: Scope,
    private readonly draft: Draft,
  ) {
    this.files = new Map(store.catalog.notes([scope]).map((note) => [note.file ?? `${OTHERS}/${note.id}.md`, note]));
  }

  view(at: string, range: number[] | null | undefined): string {
    const note = this.files.get(at);
    if (!note)
      return [`The files in ${at}:`, ...this.under(at).map(([file, { body }]) => `${byteLength(body)}B\t${file}`)].join(
        '\n',
      );
    const lines = note.body.split('\n').map((line, index) => `${String(index + 1).padStart(6)}\t${line}`);
    const [start = 1, last = -1] = range ?? [];
    // As the SDK's own handler does, for a model that counts from 0.
    const first = Math.max(1, start);
    if (first > lines.length) throw refusal(`view_range must start between 1 and ${lines.length}.`);
    return [`The content of ${at}, with line numbers:`, ...lines.slice(first - 1, last === -1 ? undefined : last)].join(
      '\n',
    );
  }

  create(at: string, text: string): string {
    if (this.files.has(at)) return this.rewrite(at, () => text);
    this.assertFree(at);
    this.draft.put(
      newNote(this.scope, cleanBody(text), this.draft.now, { author: 'agent', type: 'project', file: at }),
    );
    return `Created ${at}.`;
  }

  rewrite(at: string, change: (body: string) => string): string {
    const note = this.files.get(at);
    if (!note) throw refusal(`There is no file ${at}.`);
    const own = this.writable(at, note);
    const body = change(own.body);
    if (!body.trim()) throw refusal(`That would leave ${at} empty.`, 'Delete the file instead.');
    this.draft.put({ ...own, body: cleanBody(body), saidAt: this.draft.now });
    return `Edited ${at}.`;
  }

  /** A person's note can be deleted only by its own path, not with a folder. It is forgotten, which they can undo. */
  delete(at: string): string {
    if (at === ROOT) throw refusal(`${ROOT} itself cannot be deleted.`);
    for (const [file, note] of this.under(at)) {
      if (file === at && !note.file && !note.pinned) this.draft.forget(note);
      else this.draft.write(this.writable(file, note).path, null, note.id, { memory: note.id });
    }
    return `Deleted ${at}.`;
  }

  rename(from: string, to: string): string {
    if (from === ROOT || isUnder(to, from)) throw refusal(`${from} cannot be moved into itself.`);
    this.assertFree(to);
    for (const [file, note] of this.under(from))
      this.draft.put({ ...this.writable(file, note), file: to + file.slice(from.length) });
    return `Renamed ${from} to ${to}.`;
  }

  private under(at: string): [string, Note][] {
    const found = [...this.files].filter(([file]) => isUnder(file, at)).sort(([a], [b]) => (a < b ? -1 : 1));
    if (found.length === 0 && at !== ROOT) throw refusal(`There is no file or folder ${at}.`);
    return found;
  }

  private assertFree(at: string): void {
    const clash = at === ROOT ? ROOT : [...this.files.keys()].find((file) => isUnder(file, at) || isUnder(at, file));
    if (clash) throw refusal(`${at} is taken by ${clash}.`);
  }

  /** Throws unless the tool may change this file. */
  private writable(file: string, note: Note): Note {
    if (note.file && note.author === 'agent' && !isProtected(note)) return note;
    throw new DreamdError(
      'forbidden',
      `${file} is read-only: a person wrote, edited or pinned it.`,
      'Write a file of your own instead.',
    );
  }
}

function replacedOnce(body: string, old: string, replacement: string): string {
  // A note is stored without the blank space around it, which the model may remember writing.
  const target = !body.includes(old) && body.endsWith(old.trimEnd()) ? old.trimEnd() : old;
  const count = body.split(target).length - 1;
  if (count !== 1)
    throw refusal(
      `old_str must occur exactly once, but occurs ${count} times.`,
      'View the file, and quote more of it.',
    );
  return body.replace(target, () => replacement);
}

function inserted(body: string, after: number, text: string): string {
  const lines = body.split('\n');
  if (after < 0 || after > lines.length) throw refusal(`insert_line must be between 0 and ${lines.length}.`);
  return lines.toSpliced(after, 0, text.replace(/\n$/, '')).join('\n');
}

function run(folder: MemoryFolder, command: MemoryCommand): string {
  switch (command.command) {
    case 'view':
      return folder.view(validPath(command.path), command.view_range);
    case 'create':
      return folder.create(validPath(command.path), command.file_text);
    case 'str_replace':
      return folder.rewrite(validPath(command.path), (body) =>
        replacedOnce(body, command.old_str, command.new_str ?? ''),
      );
    case 'insert':
      return folder.rewrite(validPath(command.path), (body) =>
        inserted(body, command.insert_line, command.insert_text),
      );
    case 'delete':
      return folder.delete(validPath(command.path));
    case 'rename':
      return folder.rename(validPath(command.old_path), validPath(command.new_path));
  }
}

export function runMemoryCommand(store: MemoryStore, scope: Scope, command: MemoryCommand): string {
  const draft = store.draft();
  const text = run(new MemoryFolder(store, scope, draft), command);
  store.commit(draft.edits(), { cause: 'agent' });
  return text;
}
