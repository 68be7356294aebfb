import { z } from 'zod';
import type { LinkedPage, LinkTarget } from '../../services/pages.js';
import { unique } from '../../util/collections.js';
import { idField, operation, readScopeFields } from '../operation.js';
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

function pageView(linked: LinkedPage): z.input<typeof page> {
  const idsOf = (kind: LinkTarget['kind']): string[] =>
    unique(linked.targets.filter((target) => target.kind === kind).map(({ id }) => id));
  return { ...linked, links: idsOf('page'), memories: idsOf('memory'), path: `memory/${linked.path}` };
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
    handle: ({ pages }, input) =>
      mapPage(
        pageOfList(input, pages.list(input, input.memory), ({ id }) => id),
        pageView,
      ),
  }),
  operation({
    name: 'pages.get',
    methods: ['GET'],
    path: '/v1/pages/{id}',
    summary: 'A wiki page with its links and backlinks, or a task record that a search found',
    input: z.strictObject(idField),
    output: linkedPage,
    handle({ pages, usage }, { id }) {
      const found = pages.read(id, usage);
      return { ...found, ...pageView(found) };
    },
  }),
] as const;
