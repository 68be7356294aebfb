import { z } from 'zod';
import { didYouMean, type Lookup } from '../projects/lookup.js';
import type { Operation } from './operation.js';

const WARNS_ON_WRITE = ['memories.create', 'transcripts.post'];

/** An operation answers for the name that it was given, as it always has, and adds a warning if that looks like a typing error. */
export function withProjectWarning<Uses extends { lookUpProject(name: string): Lookup }>(
  operation: Operation<Uses>,
): Operation<Uses> {
  const { input, output, methods, name } = operation;
  const mayWarn = 'project' in input.shape && (methods.includes('GET') || WARNS_ON_WRITE.includes(name));
  if (!mayWarn || !(output instanceof z.ZodObject)) return operation;
  return {
    ...operation,
    output: output.extend({
      warning: z.string().optional().describe('No project had that name, and another is like it.'),
    }),
    async handle(services, given, upload) {
      const { project } = given;
      const found = typeof project === 'string' ? services.lookUpProject(project) : undefined;
      const result = (await operation.handle(services, given, upload)) as object;
      if (!found || found.suggestions.length === 0) return result;
      return { ...result, warning: `No project was named "${project}". ${didYouMean(found.suggestions)}` };
    },
  };
}
