import { z } from 'zod';
import { lastVersionOf, purgeNote } from '../../erasure/erase.js';
import type { KnownSecrets } from '../../ingest/known-secrets.js';
import { findQuote } from '../../learn/validate/quotes.js';
import { notePath, sameScope, USER_SCOPE, visibleScopes } from '../../notes/layout.js';
import { isSuggestion, NOTE_TYPES, type Note, newNote } from '../../notes/note.js';
import { ACCEPTED, ADOPTED, takeWording, teamEditOf } from '../../sync/review.js';
import { oneLine } from '../../text/strings.js';
import { digest, newId } from '../../util/ids.js';
import { redactedBody } from '../note-text.js';
import { idField, operation, readScopeFields, scopeFields } from '../operation.js';
import { listOf, mapPage, pageFields, pageOfList } from '../paging.js';
import { namedScope, type Services } from '../services.js';
import { current, memory, revisionField, STATES, stateOf, viewOf } from './memory-view.js';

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

type Editable = Partial<z.output<z.ZodObject<typeof editable>>>;

/** `input` is what the caller sent, and `isBodyRedacted` what became of its body. */
function writtenView(
  { store, knownSecrets }: Services,
  id: string,
  change: string | null,
  { name, description, when, cues, paths, commands, errors }: Editable,
  isBodyRedacted: boolean,
): z.input<typeof written> {
  const labels = [name, description, when, cues, paths, commands, errors].flatMap((value) => value ?? []);
  const redacted = isBodyRedacted || labels.some((text) => knownSecrets.redact(text) !== text.toWellFormed());
  return { ...viewOf(store.catalog.note(id) as Note), change, ...(redacted && { redacted }) };
}

/** The fields that a caller gave, redacted. */
function fieldsOf(
  secrets: KnownSecrets,
  { type, name, description, pinned, shared, cues, when, paths, commands, errors }: Editable,
): Partial<Note> {
  const clean = (text: string): string => oneLine(secrets.redact(text));
  const fields = {
    type,
    pinned,
    shared,
    name: name && clean(name),
    description: description && clean(description),
    cues: cues?.map(clean),
    when: when && clean(when),
    paths: paths?.map(clean),
    commands: commands?.map(clean),
    errors: errors?.map(clean),
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== '');
  return Object.fromEntries(given.map(([key, value]) => [key, value ?? undefined]));
}

export const memoryOperations = [
  operation({
    name: 'memories.list',
    methods: ['GET'],
    path: '/v1/memories',
    summary: 'Notes, newest first',
    input: z.strictObject({
      ...readScopeFields,
      type: z.enum(NOTE_TYPES).optional(),
      state: z.enum(STATES).optional(),
      ...pageFields,
    }),
    output: listOf(memory),
    handle(parts, input) {
      const scope = namedScope(parts, input);
      const { catalog } = parts.store;
      const scopes = scope && visibleScopes(scope, input.only);
      const notes = [...catalog.notes(scopes), ...catalog.pendingNotes(scopes)].filter(
        (note) => (!input.type || note.type === input.type) && (!input.state || stateOf(note) === input.state),
      );
      return mapPage(
        pageOfList(input, notes, (note) => note.createdAt + note.id, -1),
        viewOf,
      );
    },
  }),
  operation({
    name: 'memories.get',
    methods: ['GET'],
    path: '/v1/memories/{id}',
    summary: 'A note, with the quotes that it rests on',
    input: z.strictObject(idField),
    output: memory,
    handle(parts, { id }) {
      const note = current(parts, id);
      parts.usage.noteRead(note.project);
      return viewOf(note);
    },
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
    handle(parts, input) {
      const { store, knownSecrets } = parts;
      const { body, redacted } = redactedBody(knownSecrets, input.body);
      store.assertWritable();
      const scope = namedScope(parts, input, true) ?? USER_SCOPE;
      const draft = store.draft();
      const evidence = input.quote ? findQuote(parts.db, scope.project, input.quote.trim()) : [];
      const id = input.idempotencyKey ? `m${digest(input.idempotencyKey, 12)}` : newId('m');
      const fields = { ...fieldsOf(knownSecrets, input), evidence, id, path: notePath(scope, id) };
      if (store.catalog.pathOf(id)) current(parts, id);
      else draft.put(newNote(scope, body, draft.now, fields));
      return writtenView(parts, id, store.commit(draft.edits(), { cause: 'api' })?.id ?? null, input, redacted);
    },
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
    handle(parts, { id, ifRevision, project, cwd, subagent, state, ...input }) {
      const { store, projects, knownSecrets } = parts;
      const named = current(parts, id, ifRevision);
      const draft = store.draft();
      // Version 0.1.0 kept a teammate's new wording under the id of the old, so either id accepts it. A revision of the
      // old one does not vouch for the new words.
      const team = state && (named.pending || ifRevision === undefined) ? teamEditOf(store, named) : undefined;
      const note = team ? takeWording(draft, team.edit, team.accepted) : named;
      const { body, redacted } =
        input.body === undefined ? { body: note.body, redacted: false } : redactedBody(knownSecrets, input.body);
      const updated = {
        ...note,
        ...(state && note.pending && ACCEPTED),
        ...(state && isSuggestion(note) && { basis: 'accepted' as const }),
        ...(body !== note.body && note.author === 'team' && ADOPTED),
        ...fieldsOf(knownSecrets, input),
        ...(body !== note.body && {
          body,
          author: 'person' as const,
          awaits: null,
          learned: false,
          basis: undefined,
          stale: null,
          saidAt: draft.now,
        }),
      };
      const staysPut = project === undefined && cwd === undefined;
      const scope = {
        project: staysPut ? note.project : project === null ? null : projects.register({ project, cwd }),
        subagent: subagent === undefined && staysPut ? note.subagent : (subagent ?? null),
      };
      if (!sameScope(scope, note)) draft.move(updated, scope);
      else if (JSON.stringify(updated) !== JSON.stringify(note)) draft.put(updated);
      return writtenView(parts, note.id, store.commit(draft.edits(), { cause: 'api' })?.id ?? null, input, redacted);
    },
  }),
  operation({
    name: 'memories.forget',
    methods: ['DELETE'],
    path: '/v1/memories/{id}',
    summary: 'Forget a note, so that old transcripts cannot teach it again',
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
    async handle(parts, { id, purge, ifRevision }) {
      const { store, handEdits, usage, sync, upkeep } = parts;
      if (!purge) {
        const [note, draft] = [current(parts, id, ifRevision), store.draft()];
        draft.forget(note);
        return { id, change: store.commit(draft.edits(), { cause: 'api' })?.id ?? null };
      }
      // An index or a page with an edit that is not taken in yet would be left as it is, with the note's words.
      handEdits.checkAll();
      store.assertWritable();
      usage.flush();
      const purged = purgeNote(store, lastVersionOf(store, id) ?? current(parts, id, ifRevision));
      await Promise.all([sync.erased(), upkeep.erased()]);
      return { id, ...purged };
    },
  }),
] as const;
