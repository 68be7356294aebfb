import { z } from 'zod';
import type { RepeatReport } from '../../context/repeats.js';
import { REPEAT_WEEKS } from '../../services/status/status.js';
import { clip } from '../../text/strings.js';

const MAX_NOTES = 10;

const counts = {
  served: z.int().describe('The agent had been given the note.'),
  unserved: z.int().describe('It had not.'),
  unknown: z.int().describe('No hook of that session is on record.'),
};

export const repeats = z
  .object({
    weeks: z
      .array(z.object({ week: z.string().describe('Its Monday, in UTC.'), ...counts }))
      .describe(`The last ${REPEAT_WEEKS}, oldest first.`),
    memories: z
      .array(
        z.object({ id: z.string(), project: z.string().nullable(), text: z.string(), last: z.string(), ...counts }),
      )
      .describe(`The ${MAX_NOTES} that were repeated most in those weeks.`),
  })
  .meta({ id: 'Repeats', description: 'How often the person said again what memory already held.' });

export function repeatsView({ weeks, notes }: RepeatReport): z.input<typeof repeats> {
  const memories = notes
    .slice(0, MAX_NOTES)
    .map(({ note: { id, project, body }, ...rest }) => ({ id, project, text: clip(body, 200), ...rest }));
  return { weeks, memories };
}
