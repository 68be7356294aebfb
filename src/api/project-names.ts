import { z } from 'zod';
import * as lookup from '../projects/lookup.js';
import { didYouMean } from '../projects/lookup.js';
import type { Operation } from './operation.js';
import type { Services } from './services.js';

// OBSOLETE
const sourcesOf = ({ db, store, projects }: Services) => ({ db, catalog: store.catalog, projects });
export const projectsInUse = (parts: Services) => lookup.projectsInUse(sourcesOf(parts));
export const lookUpProject = (parts: Services, name: string) => lookup.lookUpProject(sourcesOf(parts), name);
export const namedProject = (parts: Services, name: string) => lookup.namedProject(sourcesOf(parts), name);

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
