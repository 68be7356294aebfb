import { z } from 'zod';
import { AUTHORS, BASES, descriptionOf, NOTE_TYPES, type Note, nameOf, timesSaid } from '../../notes/note.js';
import { NOTE_STATES, noteState } from '../../services/notes.js';

export const memory = z
  .object({
    id: z.string(),
    project: z.string().nullable(),
    subagent: z.string().nullable(),
    type: z.enum(NOTE_TYPES),
    name: z.string(),
    description: z.string(),
    body: z.string(),
    author: z.enum(AUTHORS),
    state: z.enum(NOTE_STATES).describe('A pending note waits for review, and no agent sees it.'),
    stale: z.string().nullable().describe('Why it is stale.'),
    pinned: z.boolean(),
    shared: z.boolean(),
    sharedBy: z.string().nullable().describe("The author of a teammate's note."),
    conflictsWith: z.string().nullable().describe('The note that this is another version of. It may be forgotten.'),
    mayReplace: z
      .array(z.string())
      .describe('Older notes that it may be at odds with. All are served until a person decides.'),
    basis: z.enum(BASES).nullable().describe('Why it was learned. Null for one that was written.'),
    when: z.string().nullable().describe('The situation in which it applies.'),
    paths: z.array(z.string()).describe('Globs of the files that it is about.'),
    commands: z.array(z.string()).describe('How the commands open that it is about.'),
    errors: z.array(z.string()).describe('Text of the errors that it explains.'),
    handWritten: z.boolean(),
    cues: z.array(z.string()),
    revision: z.int(),
    timesSaid: z.int().describe('In how many sessions a person said it, or an agent met it. At least 1.'),
    saidAt: z.string(),
    createdAt: z.string(),
    updatedAt: z.string(),
    path: z.string().describe('Relative to the home.'),
    evidence: z.array(
      z.object({ session: z.string(), message: z.string(), quote: z.string(), at: z.string().optional() }),
    ),
  })
  .meta({ id: 'Memory' });

export const memoryView = (note: Note): z.input<typeof memory> => ({
  ...note,
  name: nameOf(note),
  description: descriptionOf(note),
  state: noteState(note),
  timesSaid: timesSaid(note),
  sharedBy: note.sharedBy ?? null,
  conflictsWith: note.conflictsWith ?? null,
  mayReplace: note.mayReplace ?? [],
  basis: note.basis ?? null,
  when: note.when ?? null,
  paths: note.paths ?? [],
  commands: note.commands ?? [],
  errors: note.errors ?? [],
  path: `memory/${note.path}`,
});

export const revisionField = {
  ifRevision: z.union([z.int(), z.string()]).optional().describe('Refuse with 409 unless this is its revision.'),
};
