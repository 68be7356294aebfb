import { z } from 'zod';
import { NOTE_TYPES } from '../../memory/note.js';

const citation = z.object({
  message: z.int().describe('The n of the message.'),
  quote: z.string().describe('Words copied from that message, character for character.'),
});

/** What a model may propose about notes. The defaults are for servers that do not enforce a schema. */
export const operationSchema = z.object({
  op: z
    .enum(['add', 'confirm', 'replace', 'forget'])
    .describe('confirm: the person said a note again. replace: it has changed. forget: they withdrew it.'),
  note: z.string().nullable().default(null).describe('The id of the note. Null for add.'),
  type: z.enum(NOTE_TYPES).default('project'),
  everywhere: z
    .boolean()
    .default(false)
    .describe('It describes the person, or they said that it holds in all projects.'),
  body: z.string().default('').describe('The fact and its reason, in a sentence or two. Empty for confirm and forget.'),
  cues: z.array(z.string()).default([]).describe('A few other words that one might search for it with.'),
  evidence: z.array(citation),
});

export type Operation = z.output<typeof operationSchema>;
