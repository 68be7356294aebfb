import { z } from 'zod';
import { unique } from '../../base/collections.js';
import { notFound } from '../../base/errors.js';
import { visibleScopes } from '../../memory/layout.js';
import { linksIn, type Page } from '../../memory/page.js';
import { idField, namedScope, operation, type Parts, readScopeFields } from '../operation.js';
import { listOf, mapPage, pageFields, pageOfList } from '../paging.js';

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

function viewOf({ store }: Parts, item: Page): z.input<typeof page> {
  const linked = linksIn(item.body, item.path).flatMap(
    ({ targets }) => targets.map((path) => store.catalog.files.get(path)).find(Boolean) ?? [],
  );
  return {
    ...item,
    links: unique(linked.flatMap((file) => file.page?.id ?? [])),
    memories: unique(linked.flatMap((file) => file.note?.id ?? [])),
    path: `memory/${item.path}`,
  };
}

export const pageOperations = [
  operation({
    name: 'pages.list',
    methods: ['GET'],
    path: '/v1/pages',
    summary: 'Wiki pages',
    input: z.strictObject({ ...readScopeFields, ...pageFields }),
    output: listOf(page),
    handle(parts, input) {
      const scope = namedScope(parts, input);
      const pages = parts.store.catalog.pages(scope && visibleScopes(scope, input.only));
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
    summary: 'A wiki page',
    input: z.strictObject(idField),
    output: page,
    handle(parts, { id }) {
      const found = parts.store.catalog.pages().find((item) => item.id === id);
      if (!found) throw notFound('page', id, '/v1/pages');
      parts.usage.noteRead(found.project);
      return viewOf(parts, found);
    },
  }),
] as const;
