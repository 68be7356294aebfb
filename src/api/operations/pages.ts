import { z } from 'zod';
import { summaryLinkTexts, unescapedBody } from '../../notes/composed-line.js';
import { visibleScopes } from '../../notes/layout.js';
import { linksIn, type Page } from '../../notes/page.js';
import { findTaskRecord, taskRecords } from '../../notes/task-records.js';
import { memoize, unique } from '../../util/collections.js';
import { notFound } from '../../util/errors.js';
import { idField, operation, readScopeFields } from '../operation.js';
import { listOf, mapPage, pageFields, pageOfList } from '../paging.js';
import { namedScope, type Services } from '../services.js';

const page = z
  .object({
    id: z.string(),
    project: z.string().nullable(),
    subagent: z.string().nullable(),
    title: z.string(),
    body: z.string(),
    links: z.array(z.string()).describe('The pages that it links to.'),
    memories: z.array(z.string()).describe('The notes that it links to.'),
    path: z.string(),
  })
  .meta({ id: 'Page' });

const linkedPage = page
  .extend({
    text: z.string().describe('`body` with the words as they were typed, and not escaped for a Markdown file.'),
    backlinks: z.array(z.object({ id: z.string(), title: z.string() })).describe('The pages that link to it.'),
    targets: z
      .array(z.object({ text: z.string(), kind: z.enum(['page', 'memory']), id: z.string() }))
      .describe('Where each working link leads, by its text in `body`.'),
    sessions: z
      .array(z.object({ text: z.string(), id: z.string() }))
      .describe('The same for links to the sessions whose task records it rests on.'),
  })
  .meta({ id: 'LinkedPage' });

const linksOf = memoize((item: Page) => linksIn(item.body, item.path));

function targetsOf({ store }: Services, item: Page): z.input<typeof linkedPage>['targets'] {
  return linksOf(item).flatMap(({ text, targets }) => {
    const file = targets.map((path) => store.catalog.files.get(path)).find(Boolean);
    const id = (file?.page ?? file?.note)?.id;
    return id === undefined ? [] : { text, kind: file?.page ? 'page' : 'memory', id };
  });
}

function sessionsOf({ store }: Services, item: Page): z.input<typeof linkedPage>['sessions'] {
  const sessions = new Map(taskRecords(store, item.project).map(({ path, session }) => [path, session]));
  return summaryLinkTexts(item.body, item.path).flatMap(({ text, path }) => {
    const id = sessions.get(path);
    return id === undefined ? [] : { text, id };
  });
}

const leadsTo = (parts: Services, from: Page, kind: 'page' | 'memory', id: string): boolean =>
  targetsOf(parts, from).some((target) => target.kind === kind && target.id === id);

function viewOf(parts: Services, item: Page): z.input<typeof page> {
  const targets = targetsOf(parts, item);
  return {
    ...item,
    links: unique(targets.flatMap(({ kind, id }) => (kind === 'page' ? id : []))),
    memories: unique(targets.flatMap(({ kind, id }) => (kind === 'memory' ? id : []))),
    path: `memory/${item.path}`,
  };
}

export const pageOperations = [
  operation({
    name: 'pages.list',
    methods: ['GET'],
    path: '/v1/pages',
    summary: 'Wiki pages',
    input: z.strictObject({
      ...readScopeFields,
      memory: z.string().optional().describe('Only the pages that link to this note.'),
      ...pageFields,
    }),
    output: listOf(page),
    handle(parts, input) {
      const scope = namedScope(parts, input);
      const pages = parts.store.catalog
        .pages(scope && visibleScopes(scope, input.only))
        .filter((item) => input.memory === undefined || leadsTo(parts, item, 'memory', input.memory));
      return mapPage(
        pageOfList(input, pages, ({ id }) => id),
        (item) => viewOf(parts, item),
      );
    },
  }),
  operation({
    name: 'pages.get',
    methods: ['GET'],
    path: '/v1/pages/{id}',
    summary: 'A wiki page with its links and backlinks, or a task record that a search found',
    input: z.strictObject(idField),
    output: linkedPage,
    handle(parts, { id }) {
      const pages = parts.store.catalog.pages();
      const found = pages.find((item) => item.id === id) ?? findTaskRecord(parts.store, id);
      if (!found) throw notFound('page', id, '/v1/pages');
      parts.usage.noteRead(found.project);
      const backlinks = pages.filter((item) => item !== found && leadsTo(parts, item, 'page', id));
      return {
        ...viewOf(parts, found),
        text: unescapedBody(found),
        backlinks,
        targets: targetsOf(parts, found),
        sessions: sessionsOf(parts, found),
      };
    },
  }),
] as const;
