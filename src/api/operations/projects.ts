import { z } from 'zod';
import { folderSchema, nameSchema } from '../../util/validate.js';
import { operation } from '../operation.js';
import { listOf, pageFields, pageOfList } from '../paging.js';

const merged = z
  .object({
    from: z.string(),
    to: z.string(),
    change: z.string().nullable().describe('Null if it had no notes or pages.'),
    memories: z.int(),
    sessions: z.int(),
  })
  .meta({ id: 'MovedProject' });

const name = nameSchema.describe('An id, or the part of one before its hash.');

export const projectOperations = [
  operation({
    name: 'projects.list',
    methods: ['GET'],
    path: '/v1/projects',
    summary: 'The projects that have sessions or notes',
    input: z.strictObject(pageFields),
    output: listOf(
      z.object({
        id: z.string(),
        remote: z.string().nullable(),
        folders: z.array(z.string()),
        sessions: z.int(),
        memories: z.int(),
        formerIds: z.array(z.string()).describe('Of the projects that were merged into it, or renamed to it.'),
        mayBelongTo: z.object({ project: z.string(), reason: z.string() }).nullable(),
      }),
    ),
    handle: ({ projects }, input) => pageOfList(input, projects.list(), ({ id }) => id),
  }),
  operation({
    name: 'projects.find',
    methods: ['GET'],
    path: '/v1/projects/find',
    summary: 'The project that a name or a folder stands for',
    input: z.strictObject({ name: name.optional(), cwd: folderSchema.optional() }),
    output: z.object({
      id: z.string().nullable(),
      suggestions: z.array(z.string()).describe('Ids that are like the name.'),
    }),
    handle: ({ projects }, { name, cwd }) => projects.find(name, cwd),
  }),
  operation({
    name: 'projects.merge',
    methods: ['POST'],
    path: '/v1/projects/merge',
    summary: "Move a project's notes, pages and sessions into another. Its id stays as a second name",
    isBulk: true,
    input: z.strictObject({ from: name, to: name }),
    output: merged,
    handle: ({ projects }, { from, to }) => projects.merge(from, to),
  }),
  operation({
    name: 'projects.rename',
    methods: ['POST'],
    path: '/v1/projects/rename',
    summary: 'Give a project another id. The old one stays as a second name',
    isBulk: true,
    input: z.strictObject({ from: name, to: nameSchema }),
    output: merged,
    handle: ({ projects }, { from, to }) => projects.rename(from, to),
  }),
  operation({
    name: 'projects.undo',
    methods: ['POST'],
    path: '/v1/projects/undo',
    summary: 'Undo a merge or a rename. What has arrived since stays where it is',
    isBulk: true,
    input: z.strictObject({ id: nameSchema.describe('The id that was merged away, or renamed.') }),
    output: merged,
    handle: ({ projects }, { id }) => projects.undo(id),
  }),
  operation({
    name: 'projects.keep',
    methods: ['POST'],
    path: '/v1/projects/keep',
    summary: 'Say that a project belongs to no other, which ends the warning that it may',
    input: z.strictObject({ id: name }),
    output: z.object({ id: z.string() }),
    handle: ({ projects }, { id }) => ({ id: projects.keepSeparate(id) }),
  }),
  operation({
    name: 'projects.mapFolder',
    methods: ['POST'],
    path: '/v1/projects/moved-folders',
    summary: 'Say where a folder is now. From then on, a transcript that names a path under the old one finds the new',
    input: z.strictObject({ from: folderSchema, to: folderSchema }),
    output: z.object({}),
    handle({ projects }, { from, to }) {
      projects.mapFolder(from, to);
      return {};
    },
  }),
] as const;
