import { z } from 'zod';
import { unique } from '../../base/collections.js';
import { namesIn, unsupported } from '../../extract/grounds.js';
import { quoteHolds } from '../../extract/verify.js';
import { paragraphLine, quoteLine } from '../../memory/composed-line.js';
import { pagePath, sameScope } from '../../memory/layout.js';
import { type Note, searchTextOf } from '../../memory/note.js';
import { renderPage, withoutLinks } from '../../memory/page.js';
import { redact } from '../../text/redact.js';
import { byteLength, clip, oneLine } from '../../text/strings.js';
import { sourceBytesOf } from '../wiki.js';
import type { Desk } from './desk.js';
import { Refusal } from './refusal.js';
import { tool } from './tool.js';

/** No dot or slash, so that a name cannot steer a path. */
const pageName = z
  .string()
  .max(60)
  .refine(
    (name) => /^[\p{Ll}\p{Lo}\p{N}]+(?:-[\p{Ll}\p{Lo}\p{N}]+)*$/u.test(name),
    'use small letters, digits and hyphens',
  );

const paragraph = z.object({
  text: z.string().trim().min(1).describe('Plain prose, with no links.'),
  notes: z.array(z.string()).min(1).describe('The ids of the notes that it rests on.'),
  quote: z.string().trim().default('').describe("Optional: words from one of those notes' quotes."),
});

const QUOTED = /"([^"]+)"|“([^”]+)”|「([^」]+)」/g;

function linesOf(
  desk: Desk,
  path: string,
  own: Note[],
  { text, quote, notes: ids }: z.output<typeof paragraph>,
): string[] {
  const notes = unique(ids).flatMap((id) => own.find((note) => note.id === id) ?? []);
  if (notes.length < unique(ids).length)
    throw new Refusal("Rejected: a page rests on this scope's notes, and on no observation.");
  const sources = notes.flatMap((note) => [searchTextOf(note), ...note.evidence.map((item) => item.quote)]).join('\n');
  const reason = redact(text) === text ? unsupported(text, sources, sources) : 'it holds a secret';
  if (reason) throw new Refusal(`Rejected, for a paragraph: ${reason}.`);
  const quoted = notes.find(({ evidence }) =>
    evidence.some((item) => item.quote.includes(quote) && quoteHolds(desk.work.store.db, item)),
  );
  const inline = [...text.matchAll(QUOTED)].map(([whole]) => oneLine(whole.slice(1, -1)).replace(/[.,]$/, ''));
  if ((quote && !quoted) || inline.some((words) => !oneLine(sources).includes(words)))
    throw new Refusal("Rejected: a quote is not among those of the paragraph's notes.");
  return [paragraphLine(path, text, notes), ...(quote && quoted ? [quoteLine(path, quote, quoted)] : [])];
}

export const PAGE_TOOL = tool(
  'write_page',
  'Write a wiki page, or write one again. It must be smaller than the notes that it covers. Links are added for you.',
  z.object({
    name: pageName,
    title: z.string().trim().min(1),
    paragraphs: z.array(paragraph).min(1),
    related: z.array(pageName).default([]).describe('The names of other pages.'),
  }),
  (desk, { name, title, paragraphs, related }) => {
    const { draft, pages } = desk.work;
    const path = pagePath(desk.scope, name);
    if (pages.some((page) => page.path === path && page.handWritten))
      throw new Refusal('A person has edited that page.');
    if (namesIn(title).some((named) => !paragraphs.some(({ text }) => text.toLowerCase().includes(named))))
      throw new Refusal('Rejected: the title names something that the page does not.');
    const own = desk.notes().filter((note) => sameScope(note, desk.scope) && note.author !== 'agent');
    // A link to a page that never comes is dropped when the dream is applied.
    const links = unique(related).flatMap((other) => (other === name ? [] : `- [${other}](${other}.md)`));
    const blocks = [
      `# ${withoutLinks(clip(redact(title), 80))}`,
      ...paragraphs.flatMap((item) => linesOf(desk, path, own, item)),
      ...(links.length > 0 ? ['## See also', links.join('\n')] : []),
    ];
    const content = renderPage(blocks.join('\n\n'));
    const [size, sources] = [byteLength(content), sourceBytesOf(draft, [{ path, body: content }])];
    if (size >= sources)
      throw new Refusal(`Rejected: it has ${size} bytes, and the notes that it covers only ${sources}.`);
    draft.write(path, content, path);
    return `Accepted: ${size} bytes, for notes of ${sources}.`;
  },
);
