import { z } from 'zod';
import { messageView, noteLine, notesView } from '../../engines/model/views.js';
import { bareWords } from '../../extract/grounds.js';
import { pagePath } from '../../memory/layout.js';
import { search } from '../../recall/search.js';
import { clip } from '../../text/strings.js';
import type { Message } from '../../transcripts/message.js';
import { findMessage, messagesAfter, positionBefore } from '../../transcripts/store.js';
import type { Desk } from './desk.js';
import { Refusal } from './refusal.js';
import { type Tool, tool } from './tool.js';

export const RESULT_CHARS = 8000;
const MAX_HITS = 10;
const AROUND = { before: 2, after: 5, chars: 500, centreChars: 4000 };

function show(desk: Desk, message: Message, text: string): string {
  if (message.origin === 'tool') desk.untrusted.push(bareWords(text));
  return messageView(message, text, text !== message.text);
}

function fromRepository(desk: Desk, text: string): string {
  desk.untrusted.push(bareWords(text.slice(0, RESULT_CHARS)));
  return text || 'Nothing found.';
}

export const READING_TOOLS: Tool[] = [
  tool(
    'list_memory',
    'List notes with their text. If not all fit, those closest to `about`.',
    z.object({ about: z.string().default('') }),
    (desk, { about }) => notesView(desk.notes(), about, RESULT_CHARS - 100),
  ),
  tool(
    'read_memory',
    'Read a note with the quotes that it came from, or a wiki page by its name.',
    z.object({ id: z.string() }),
    (desk, { id }) => {
      const note = desk.notes().find((item) => item.id === id);
      const text = note ? noteLine(note, note.body) : desk.work.draft.content(pagePath(desk.scope, id));
      if (text === null) throw new Refusal('There is no such note or page.');
      const quotes = (note?.evidence ?? []).slice(-MAX_HITS).map(({ session, message, quote }) => {
        const pk = findMessage(desk.work.store.db, session, message)?.pk;
        return `Quote${pk && desk.find(pk) ? ` from message ${pk}` : ''}: ${quote}`;
      });
      return [text, ...(note?.stale ? [`Unconfirmed: ${note.stale}`] : []), ...quotes].join('\n');
    },
  ),
  tool(
    'search_transcripts',
    'Find past messages by their words. Read one before you quote it.',
    z.object({ query: z.string() }),
    (desk, { query }) => {
      const { store, draft } = desk.work;
      // Enough that some are left when the dream names only a few sessions.
      const request = {
        q: query,
        scope: desk.scope,
        in: 'transcripts',
        limit: 200,
        now: Date.parse(draft.now),
      } as const;
      const hits = search(store, request).flatMap(({ session = '', id, text }) => {
        const message = findMessage(store.db, session, id);
        return message && desk.find(message.pk) ? { message, text } : [];
      });
      const views = hits.slice(0, MAX_HITS).map(({ message, text }) => show(desk, message, text));
      return views.join('\n') || 'Nothing found.';
    },
  ),
  tool(
    'read_transcript',
    'Read a message and those around it. `offset` goes further into a long one.',
    z.object({ message: z.int(), offset: z.int().min(0).default(0) }),
    (desk, { message: pk, offset }) => {
      const { db } = desk.work.store;
      const { session, message: centre } = desk.find(pk) ?? {};
      if (!session || !centre) throw new Refusal('That message is not part of this dream.');
      return messagesAfter(
        db,
        session,
        positionBefore(db, session, centre, AROUND.before),
        AROUND.before + 1 + AROUND.after,
      )
        .filter(({ origin, text }) => origin !== 'harness' && text)
        .map((message) => {
          const { text } = message;
          return show(
            desk,
            message,
            message.pk === pk ? text.slice(offset, offset + AROUND.centreChars) : clip(text, AROUND.chars),
          );
        })
        .join('\n');
    },
  ),
  tool(
    'list_files',
    "List the repository's tracked files whose path contains this text.",
    z.object({ containing: z.string().default('') }),
    async (desk, { containing }) =>
      fromRepository(desk, [...(await desk.checkout.files())].filter((path) => path.includes(containing)).join('\n')),
  ),
  tool(
    'read_file',
    'Read a tracked file of the repository, from a line on.',
    z.object({ path: z.string(), line: z.int().min(1).default(1) }),
    async (desk, { path, line }) =>
      fromRepository(
        desk,
        (await desk.checkout.read(path))
          .split('\n')
          .slice(line - 1)
          .join('\n'),
      ),
  ),
  tool(
    'grep_files',
    "Find the lines of the repository's tracked files that hold this text. It is not a pattern, and case is ignored.",
    z.object({ text: z.string().regex(/^[^\n\0]{2,200}$/) }),
    async (desk, { text }) => fromRepository(desk, (await desk.checkout.grep(text)).join('\n')),
  ),
];
