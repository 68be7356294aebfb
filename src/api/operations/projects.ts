import { existsSync } from 'node:fs';
import { z } from 'zod';
import { dreamsWhere, proposalOf } from '../../dream/records.js';
import { type Merged, mergeProjects, undoMerge } from '../../maintenance/merge-projects.js';
import { type Merge, mergeInForce } from '../../maintenance/project-merges.js';
import { placeOf } from '../../notes/layout.js';
import { relativesAmong } from '../../projects/relatives.js';
import { sessionsBeingRead } from '../../storage/jobs.js';
import { groupBy } from '../../util/collections.js';
import { DreamdError } from '../../util/errors.js';
import { folderSchema, nameSchema } from '../../util/validate.js';
import { operation } from '../operation.js';
import { listOf, mapPage, pageFields, pageOfList } from '../paging.js';
import { lookUpProject, namedProject, projectsInUse } from '../project-names.js';
import type { Services } from '../services.js';

export function projectWarnings(parts: Services): string[] {
  const relatives = relativesAmong(parts.projects, [...projectsInUse(parts).keys()]);
  return [...groupBy(relatives, ({ of }) => of)].map(([target, group]) => {
    const ids = group.map(({ id }) => id);
    const subject =
      group.length === 1
        ? `Project ${ids[0]} may belong to ${target}: ${group[0]?.reason}`
        : `${group.length} projects may belong to ${target}, as "dreamd projects" shows`;
    return `${subject}. If so: dreamd projects merge ${ids.join(' ')} ${target}. If not: dreamd projects keep ${ids.length > 1 ? '<project>' : ids[0]}`;
  });
}

/** Work that began under the old id would write its notes there, where nobody reads them any more. */
async function stopWorkOn({ db, dreamer, extractor, handEdits }: Services, project: string): Promise<void> {
  // Each of these jobs stays queued, and runs again under the new id.
  for (let ids = sessionsBeingRead(db, project); ids.length > 0; ids = sessionsBeingRead(db, project)) {
    await Promise.all(ids.map((id) => extractor.instead(id, () => undefined)));
    if (sessionsBeingRead(db, project).some((id) => ids.includes(id))) break;
  }
  if (dreamer.isBusy) throw new DreamdError('conflict', 'A dream is running.', 'Try again when it is over.');
  const waiting = dreamsWhere(db, "outcome = 'proposed'").find(({ id }) =>
    proposalOf(db, id).some(({ path }) => placeOf(path)?.project === project),
  );
  if (waiting)
    throw new DreamdError(
      'conflict',
      `Dream ${waiting.id} has a proposal for ${project}.`,
      'Apply or discard it first.',
    );
  handEdits.checkAll();
}

export async function mergeNow(parts: Services, from: string, to: string): Promise<Merged> {
  await stopWorkOn(parts, from);
  return mergeProjects(parts, from, to);
}

/** Sync tells every other machine of a merge, and has no way to take that back. */
export async function undoUnlessSynced(parts: Services, merge: Merge): Promise<Merged> {
  const personal = parts.sync.channels().find(({ project }) => project === null);
  const last = personal && parts.sync.lastReport(personal);
  if (last && last.at >= merge.at)
    throw new DreamdError(
      'conflict',
      `The merge of ${merge.source} has been synced, and your other machines would make it again.`,
      'Move its notes to another project instead.',
    );
  await stopWorkOn(parts, merge.target);
  return undoMerge(parts, merge);
}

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
    handle(parts, input) {
      const { store, projects } = parts;
      const sessions = projectsInUse(parts);
      const scopes = store.catalog.scopes();
      const relatives = new Map(
        relativesAmong(projects, [...sessions.keys()]).map(({ id, of, reason }) => [id, { project: of, reason }]),
      );
      return mapPage(
        pageOfList(input, [...sessions.keys()], (id) => id),
        (id) => ({
          ...projects.get(id),
          sessions: sessions.get(id) ?? 0,
          memories: store.catalog.notes(scopes.filter(({ project }) => project === id)).length,
          formerIds: projects
            .all()
            .flatMap((other) => (other.movedTo && projects.rootOf(other.id) === id ? other.id : [])),
          mayBelongTo: relatives.get(id) ?? null,
        }),
      );
    },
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
    handle: (parts, input) =>
      input.name === undefined
        ? { id: parts.projects.find({ cwd: input.cwd }), suggestions: [] }
        : lookUpProject(parts, input.name),
  }),
  operation({
    name: 'projects.merge',
    methods: ['POST'],
    path: '/v1/projects/merge',
    summary: "Move a project's notes, pages and sessions into another. Its id stays as a second name",
    input: z.strictObject({ from: name, to: name }),
    output: merged,
    async handle(parts, input) {
      const [from, to] = [namedProject(parts, input.from), namedProject(parts, input.to)];
      return { from, to, ...(await mergeNow(parts, from, to)) };
    },
  }),
  operation({
    name: 'projects.rename',
    methods: ['POST'],
    path: '/v1/projects/rename',
    summary: 'Give a project another id. The old one stays as a second name',
    input: z.strictObject({ from: name, to: nameSchema }),
    output: merged,
    async handle(parts, input) {
      const [from, to] = [namedProject(parts, input.from), input.to];
      const taken = lookUpProject(parts, to);
      if (taken.isExact) {
        const hint =
          taken.id === from
            ? `To go back to it: dreamd projects undo ${to}`
            : `To join the two: dreamd projects merge ${from} ${to}`;
        throw new DreamdError('conflict', `"${to}" is a name of project ${taken.id} already.`, hint);
      }
      return { from, to, ...(await mergeNow(parts, from, to)) };
    },
  }),
  operation({
    name: 'projects.undo',
    methods: ['POST'],
    path: '/v1/projects/undo',
    summary: 'Undo a merge or a rename. What has arrived since stays where it is',
    input: z.strictObject({ id: nameSchema.describe('The id that was merged away, or renamed.') }),
    output: merged,
    async handle(parts, { id }) {
      const merge = mergeInForce(parts.db, id);
      if (!merge)
        throw new DreamdError(
          'not_found',
          `No project "${id}" was merged or renamed here.`,
          '"dreamd projects" lists the former ids.',
        );
      return { from: merge.target, to: id, ...(await undoUnlessSynced(parts, merge)) };
    },
  }),
  operation({
    name: 'projects.keep',
    methods: ['POST'],
    path: '/v1/projects/keep',
    summary: 'Say that a project belongs to no other, which ends the warning that it may',
    input: z.strictObject({ id: name }),
    output: z.object({ id: z.string() }),
    handle(parts, input) {
      const id = namedProject(parts, input.id);
      parts.projects.save({ ...parts.projects.get(id), standsAlone: true });
      return { id };
    },
  }),
  operation({
    name: 'projects.mapFolder',
    methods: ['POST'],
    path: '/v1/projects/moved-folders',
    summary: 'Say where a folder is now. From then on, a transcript that names a path under the old one finds the new',
    input: z.strictObject({ from: folderSchema, to: folderSchema }),
    output: z.object({}),
    handle({ projects }, { from, to }) {
      if (!existsSync(to))
        throw new DreamdError('not_found', `There is no folder ${to}.`, 'Name the old path first, then the new one.');
      projects.moved.add(from, to);
      return {};
    },
  }),
] as const;
