import { z } from 'zod';
import { AUTHORS, NOTE_TYPES, type Note } from '../../notes/note.js';
import { NOTE_STATES, noteState } from '../../services/notes.js';
import { sliceOf } from '../../services/paging.js';
import { clip } from '../../text/strings.js';
import { idField, operation, readScopeFields, scopeFields } from '../operation.js';
import { sliceFields, sliceSchema } from '../paging.js';

const PREVIEW_CHARS = 240;

export const notePreview = z
  .object({
    id: z.string(),
    project: z.string().nullable(),
    subagent: z.string().nullable(),
    type: z.enum(NOTE_TYPES),
    text: z.string().describe('The start of its body.'),
    author: z.enum(AUTHORS),
    state: z.enum(NOTE_STATES),
    pinned: z.boolean(),
    shared: z.boolean(),
    stale: z.string().nullable(),
    saidAt: z.string(),
  })
  .meta({ id: 'MemoryPreview' });

export const previewOf = (note: Note): z.input<typeof notePreview> => ({
  ...note,
  state: noteState(note),
  text: clip(note.body.replace(/^#+ (.+)\n/, '$1: '), PREVIEW_CHARS),
});

export const webMemoryOperations = [
  operation({
    name: 'web.memories',
    methods: ['POST'],
    path: '/v1/web/memories',
    summary: 'Notes in brief: the best matches first, or else pinned ones and then the newest',
    input: z.strictObject({
      ...readScopeFields,
      q: z.string().trim().optional(),
      type: z.enum(NOTE_TYPES).optional(),
      author: z.enum(AUTHORS).optional(),
      session: z.string().optional().describe('Only those that quote this session, suggestions too.'),
      ids: z.array(z.string()).optional().describe('Only those of these notes that exist, in this order.'),
      ...sliceFields,
    }),
    output: sliceSchema(notePreview).extend({
      types: z.record(z.string(), z.int()).describe('How many there are of each type, whatever `type` is.'),
    }),
    handle({ noteBrowser }, input) {
      const { notes, types } = noteBrowser.find(input);
      return { ...sliceOf(input, notes, previewOf), types };
    },
  }),
  operation({
    name: 'web.outlook',
    methods: ['GET'],
    path: '/v1/web/memories/{id}/outlook',
    summary: 'Whether the next session will start with a note',
    input: z.strictObject({
      ...idField,
      project: scopeFields.project.describe('Where to look, for a note that applies everywhere.'),
    }),
    output: z.object({
      fits: z.boolean().describe("It has room in the context that an agent's hook gets."),
      hasExpired: z.boolean().describe('Its date has passed, so the next dream retires it.'),
    }),
    handle: ({ noteBrowser }, { id, project = null }) => noteBrowser.outlook(id, project),
  }),
] as const;
