import { z } from 'zod';
import { nearIds, soleIdFor } from '../projects/names.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import type { Operation } from './operation.js';
import type { Services } from './services.js';

/** The projects that have sessions or notes, oldest first, each with its count of sessions. */
export function projectsInUse({ db, store, projects }: Services): Map<string, number> {
  const rows = db.all<{ project: string; count: number }>(
    'SELECT project, count(*) AS count FROM sessions WHERE project IS NOT NULL GROUP BY project ORDER BY min(pk)',
  );
  const sessions = new Map(rows.map(({ project, count }) => [project, count]));
  const ids = unique([...sessions.keys(), ...store.catalog.scopes().flatMap(({ project }) => project ?? [])]);
  // A second name keeps an empty folder until the next start.
  const isLeftOver = (id: string): boolean =>
    !sessions.has(id) &&
    store.catalog.isEmpty(id) &&
    (projects.rootOf(id) !== id || projects.get(id).folders.length === 0);
  return new Map(ids.flatMap((id) => (isLeftOver(id) ? [] : [[id, sessions.get(id) ?? 0]])));
}

function isInUse({ db, store }: Services, id: string): boolean {
  return db.value('SELECT 1 FROM sessions WHERE project = ?', id) !== undefined || !store.catalog.isEmpty(id);
}

export interface Lookup {
  /** The project that has this id, second name or remote, or else the only one with this short name. */
  id: string | null;
  isExact: boolean;
  suggestions: string[];
}

export function lookUpProject(parts: Services, name: string): Lookup {
  const { projects } = parts;
  const exact = projects.find({ project: name }) as string;
  if (exact !== name || isInUse(parts, exact) || projects.get(exact).folders.length > 0)
    return { id: exact, isExact: true, suggestions: [] };
  const ids = [...projectsInUse(parts).keys()];
  const formerIds = projects.all().flatMap(({ id, movedTo }) => (movedTo ? id : []));
  const sole = soleIdFor(name, ids) ?? soleIdFor(name, [...ids, ...formerIds]);
  const id = sole === undefined ? null : projects.rootOf(sole);
  return { id, isExact: false, suggestions: id ? [id] : nearIds(name, ids) };
}

const didYouMean = (suggestions: string[]): string => `Did you mean ${suggestions.join(' or ')}?`;

export function namedProject(parts: Services, name: string): string {
  const { id, suggestions } = lookUpProject(parts, name);
  if (id !== null) return id;
  const hint = suggestions.length > 0 ? didYouMean(suggestions) : '"dreamd projects" lists them.';
  throw new DreamdError('not_found', `No project is named "${name}".`, hint);
}

const WARNS_ON_WRITE = ['memories.create', 'transcripts.post'];

/** An operation answers for the name that it was given, as it always has, and adds a warning if that looks like a slip. */
export function warningOfSlips(operation: Operation): Operation {
  const { input, output, methods, name } = operation;
  const mayWarn = 'project' in input.shape && (methods.includes('GET') || WARNS_ON_WRITE.includes(name));
  if (!mayWarn || !(output instanceof z.ZodObject)) return operation;
  return {
    ...operation,
    output: output.extend({
      warning: z.string().optional().describe('No project had that name, and another is like it.'),
    }),
    async handle(parts, given, upload) {
      const { project } = given;
      const found = typeof project === 'string' ? lookUpProject(parts, project) : undefined;
      const result = (await operation.handle(parts, given, upload)) as object;
      if (!found || found.suggestions.length === 0) return result;
      return { ...result, warning: `No project was named "${project}". ${didYouMean(found.suggestions)}` };
    },
  };
}
