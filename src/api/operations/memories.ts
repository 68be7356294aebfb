import { z } from 'zod';
import { NOTE_TYPES } from '../../notes/note.js';
import { NOTE_STATES, type WrittenNote } from '../../services/notes.js';
import { idField, operation, readScopeFields, scopeFields } from '../operation.js';
import { listOf, mapPage, pageFields, pageOfList } from '../paging.js';
import { memory, memoryView, revisionField } from './memory-view.js';

const label = z.string().max(1000).regex(/\S/, 'must not be empty');
const editable = {
  body: z.string(),
  type: z.enum(NOTE_TYPES).optional(),
  name: label.optional(),
  description: label.optional(),
  pinned: z.boolean().optional(),
  shared: z.boolean().optional().describe('A project note that is shared goes to the team.'),
  cues: z.array(label).max(100).optional().describe('Other words that one would search for it with.'),
  when: label.nullable().optional().describe('The situation in which it applies. Null removes it.'),
  paths: z.array(label).max(100).optional().describe('Globs of the files that it is about.'),
  commands: z.array(label).max(100).optional().describe('How the commands open that it is about.'),
  errors: z.array(label).max(100).optional().describe('Text of the errors that it explains.'),
};

const written = memory.extend({
  redacted: z.literal(true).optional().describe('A secret or private text was taken out of what was sent.'),
  change: z.string().nullable().describe('Null if it said all that already.'),
});

const writtenView = ({ note, change, redacted }: WrittenNote): z.input<typeof written> => ({
  ...memoryView(note),
  change,
  ...(redacted && { redacted }),
});

export const memoryOperations = [
  operation({
    name: 'memories.list',
    methods: ['GET'],
    path: '/v1/memories',
    summary: 'Notes, newest first',
    input: z.strictObject({
      ...readScopeFields,
      type: z.enum(NOTE_TYPES).optional(),
      state: z.enum(NOTE_STATES).optional(),
      ...pageFields,
    }),
    output: listOf(memory),
    handle: ({ notes }, input) =>
      mapPage(
        pageOfList(input, notes.list(input), (note) => note.createdAt + note.id, 'descending'),
        memoryView,
      ),
  }),
  operation({
    name: 'memories.get',
    methods: ['GET'],
    path: '/v1/memories/{id}',
    summary: 'A note, with the quotes that it rests on',
    input: z.strictObject(idField),
    output: memory,
    handle: ({ notes, usage }, { id }) => memoryView(notes.read(id, usage)),
  }),
  operation({
    name: 'memories.create',
    methods: ['POST'],
    path: '/v1/memories',
    summary: "Write a note. With no scope it is the user's",
    status: 201,
    input: z.strictObject({
      ...scopeFields,
      ...editable,
      quote: z
        .string()
        .max(4096)
        .optional()
        .describe('Becomes its evidence if a person typed it in a stored session of the scope.'),
      idempotencyKey: label.optional().describe('A second call with the same key gives the note of the first.'),
    }),
    output: written,
    handle: ({ notes }, input) => writtenView(notes.create(input)),
  }),
  operation({
    name: 'memories.update',
    methods: ['PATCH'],
    path: '/v1/memories/{id}',
    summary: 'Change a note, or move it to another scope',
    input: z.strictObject({
      ...idField,
      ...editable,
      body: editable.body.optional(),
      project: scopeFields.project.nullable().describe("Moves it to this project, or with null to the user's scope."),
      cwd: scopeFields.cwd,
      subagent: scopeFields.subagent.nullable(),
      state: z.literal('active').optional().describe('Accepts a note that waits for review.'),
      ...revisionField,
    }),
    output: written,
    handle: ({ notes }, input) => writtenView(notes.update(input)),
  }),
  operation({
    name: 'memories.forget',
    methods: ['DELETE'],
    path: '/v1/memories/{id}',
    summary: 'Forget a note, so that old transcripts cannot teach it again',
    isBulk: true,
    input: z.strictObject({
      ...idField,
      purge: z
        .boolean()
        .default(false)
        .describe('Also erase its text from the journal, for good. Works on a note that is already forgotten.'),
      ...revisionField,
    }),
    output: z.object({
      id: z.string(),
      change: z.string().nullable(),
      quotedIn: z
        .array(z.string())
        .optional()
        .describe('After a purge: the sessions whose transcripts still hold its quotes.'),
    }),
    async handle({ notes, erasure }, { id, purge, ifRevision }) {
      if (purge) return { id, ...(await erasure.purgeNote(id, ifRevision)) };
      return { id, change: notes.forget(id, ifRevision) };
    },
  }),
] as const;
