import { z } from 'zod';
import { promptSection } from '../../learn/extractors/model.js';
import { missingFrom, namesIn } from '../../learn/validate/names.js';
import { followsFrom, readsAsOrder, secretIn, termsIn } from '../../learn/validate/wording.js';
import { Conversation } from '../../llm/conversation.js';
import { loadPrompt } from '../../llm/load-prompt.js';
import { isComposed, paragraphLine } from '../../notes/composed-line.js';
import { pagePath } from '../../notes/layout.js';
import { renderPage, withoutLinks } from '../../notes/page.js';
import { escapeLine } from '../../text/markdown-escape.js';
import { sentencesOf } from '../../text/sentences.js';
import { byteLength, clip, oneLine } from '../../text/strings.js';
import { countShared } from '../../text/words.js';
import { unique } from '../../util/collections.js';
import { pagesOf } from '../wiki.js';
import { type PageInput, type PageSource, pageInputFor } from './page-sources.js';
import { countStep, dreamInstructions, type ScopeContext } from './scope-context.js';

const INPUT_BYTES = 56_000;
const MIN_SOURCES = 3;
const MAX_PAGES = 6;
const MAX_PARAGRAPHS = 12;
const MAX_PARAGRAPH_CHARS = 1200;
const MAX_TOKENS = 8192;
/** How many words a page must take from task records and quotes to say more than its notes do. */
const MIN_ADDED_TERMS = 5;
const NOTICE = "_From notes, and from agents' accounts of past work. The dates link to the sources._";

/** No dot or slash, so that a name cannot steer a path. */
const PAGE_NAME = /^[\p{Ll}\p{Lo}\p{Lm}\p{N}]{1,30}(?:-[\p{Ll}\p{Lo}\p{Lm}\p{N}]{1,30}){0,6}$/u;
const QUOTED = /"([^"]+)"|“([^”]+)”/g;

const paragraph = z.object({ text: z.string().nullable().default(null), sources: z.array(z.string()) });
const page = z.object({
  name: z.string(),
  title: z.string(),
  paragraphs: z.array(paragraph),
  related: z.array(z.string()).default([]).catch([]),
});
const answer = z.object({ pages: z.array(page).default([]) });

function paragraphFault(text: string, sources: PageSource[]): string | undefined {
  const known = sources.map((source) => source.text).join('\n');
  if (text.length > Math.min(MAX_PARAGRAPH_CHARS, known.length * 2)) return 'it is longer than its sources allow';
  if (secretIn(text)) return 'it holds a secret';
  if (!followsFrom(text, known)) return 'it does not follow from its sources';
  if (missingFrom(known, namesIn(text))) return 'it names a path, command or address that its sources do not';
  const quotes = [...text.matchAll(QUOTED)].map(([whole]) => oneLine(whole.slice(1, -1)).replace(/[.,]$/, ''));
  if (quotes.some((words) => !oneLine(known).toLowerCase().includes(words.toLowerCase())))
    return 'it quotes words that its sources do not have';
  const rules = sources.flatMap(({ notes }) => notes.flatMap(({ author, body }) => (author === 'agent' ? [] : body)));
  const orders = sentencesOf(text)
    .map(({ start, end }) => text.slice(start, end))
    .filter(readsAsOrder);
  return orders.every((order) => followsFrom(order, rules.join('\n')))
    ? undefined
    : "it gives an order that no note of the person's does";
}

/** The paragraph with its sources, or why it is refused. One with no text keeps the existing paragraph that it cites. */
function checkParagraph(
  { text, sources: ids }: z.output<typeof paragraph>,
  { sources }: PageInput,
): PageSource | string {
  const cited = unique(ids).flatMap((id) => sources.get(id) ?? []);
  if (cited[0] === undefined || cited.length < unique(ids).length) return 'it names a source that it was not shown';
  if (!text?.trim()) return cited[0].isExistingParagraph ? cited[0] : 'it has no text';
  const summaries = new Map(cited.flatMap((source) => source.summaries).map((link) => [link.path, link]));
  return (
    paragraphFault(oneLine(text), cited) ?? {
      text,
      notes: unique(cited.flatMap(({ notes }) => notes)),
      summaries: [...summaries.values()],
    }
  );
}

function saysMoreThanItsNotes(paragraphs: PageSource[], { sources }: PageInput): boolean {
  const inNotes = termsIn(paragraphs.flatMap(({ notes }) => notes.map(({ body }) => body)).join('\n'));
  const added = new Set(
    [...termsIn(paragraphs.map(({ text }) => text).join('\n'))].filter((term) => !inNotes.has(term)),
  );
  return countShared(added, termsIn([...sources.values()].map(({ text }) => text).join('\n'))) >= MIN_ADDED_TERMS;
}

/** Returns why the page was refused, or nothing. */
function draftPage(
  context: ScopeContext,
  input: PageInput,
  { name, title, related, ...given }: z.output<typeof page>,
): string | undefined {
  const { work, scope } = context;
  if (!PAGE_NAME.test(name) || byteLength(name) > 200) return 'its name is not small letters, digits and hyphens';
  const path = pagePath(scope, name);
  const old = pagesOf(work).find((item) => item.path === path);
  if (old && !input.shownPages.has(name) && (old.handWritten || old.body.split('\n').some(isComposed)))
    return 'that page may not be written again';
  const checked = given.paragraphs.slice(0, MAX_PARAGRAPHS).map((item) => checkParagraph(item, input));
  const paragraphs = checked.filter((item) => typeof item !== 'string');
  const faults = checked.filter((item) => typeof item === 'string');
  if (paragraphs.length === 0) return faults[0] ?? 'it has no paragraph';
  for (const fault of faults) countStep(context, 'a paragraph', fault);
  if (!saysMoreThanItsNotes(paragraphs, input)) return 'it says no more than its notes do';
  const prose = paragraphs.map(({ text }) => text).join('\n');
  if (!title.trim() || secretIn(title) || readsAsOrder(title) || missingFrom(prose, namesIn(title)))
    return 'its title does not follow from its text';
  // The prune phase drops a link to a page that never comes, or that has nothing to do with this one.
  const links = unique(related).flatMap((other) =>
    other !== name && PAGE_NAME.test(other) ? `- [${other}](${other}.md)` : [],
  );
  const blocks = [
    `# ${withoutLinks(escapeLine(clip(title, 80)))}`,
    ...paragraphs.map(({ text, notes, summaries }) => paragraphLine(path, text, notes, summaries)),
    NOTICE,
    ...(links.length > 0 ? ['## See also', links.join('\n')] : []),
  ];
  work.draft.write(path, renderPage(blocks.join('\n\n')), path);
  return undefined;
}

/** Has the model write the wiki from the notes, the lessons and the task records, in one call. */
export async function writePages(context: ScopeContext): Promise<void> {
  const { model, call, counts } = context;
  const system = loadPrompt('wiki', 'dream');
  const input = pageInputFor(context, Math.min(INPUT_BYTES, (model.promptBytes - byteLength(system)) * 0.7));
  if (input.sources.size < MIN_SOURCES) return;
  const question = [
    ...promptSection('notes', input.notes),
    ...promptSection('task-records', input.tasks),
    ...promptSection('pages', input.pages),
    ...dreamInstructions(context),
  ];
  const { pages } = await new Conversation(model, call, { system }).askFor(answer, question.join('\n\n'), MAX_TOKENS);
  counts.modelCalls++;
  for (const [at, item] of pages.entries()) {
    const reason = at < MAX_PAGES ? draftPage(context, input, item) : 'too many pages in one answer';
    countStep(context, 'a page', reason);
    if (!reason) counts.pages = (counts.pages ?? 0) + 1;
  }
}
