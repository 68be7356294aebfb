import { z } from 'zod';
import { startingContext } from '../../agents/injection.js';
import { waitsForTrigger } from '../../context/triggers.js';
import { AUTHORS, hasExpired, isProtected, NOTE_TYPES, type Note, searchTextOf } from '../../notes/note.js';
import { search } from '../../search/search.js';
import { fold } from '../../text/fold.js';
import { clip } from '../../text/strings.js';
import { compare, memoize, unique } from '../../util/collections.js';
import { iso } from '../../util/time.js';
import { idField, operation, readScopeFields, scopeFields } from '../operation.js';
import { sliceFields, sliceOf, sliceSchema } from '../paging.js';
import { namedScope, type Services, scopesShown } from '../services.js';
import { current, STATES, stateOf } from './memory-view.js';

const PREVIEW_CHARS = 240;

export const notePreview = z
  .object({
    id: z.string(),
    project: z.string().nullable(),
    subagent: z.string().nullable(),
    type: z.enum(NOTE_TYPES),
    text: z.string().describe('The start of its body.'),
    author: z.enum(AUTHORS),
    state: z.enum(STATES),
    pinned: z.boolean(),
    shared: z.boolean(),
    stale: z.string().nullable(),
    saidAt: z.string(),
  })
  .meta({ id: 'MemoryPreview' });

export const previewOf = (note: Note): z.input<typeof notePreview> => ({
  ...note,
  state: stateOf(note),
  text: clip(note.body.replace(/^#+ (.+)\n/, '$1: '), PREVIEW_CHARS),
});

const foldedText = memoize((note: Note) => fold(searchTextOf(note)));

const pinnedThenNewest = (a: Note, b: Note): number =>
  Number(b.pinned) - Number(a.pinned) || compare(b.saidAt, a.saidAt) || compare(a.id, b.id);

/** Notes that hold every typed piece come first, so that half a word finds them too. Then the rest of what search finds. */
function matching(parts: Services, notes: Note[], q: string): Note[] {
  const byId = new Map(notes.map((note) => [note.id, note]));
  const limit = Number.MAX_SAFE_INTEGER;
  const ranked = search(parts.store, { q, scope: undefined, in: 'memories', limit, now: parts.clock() }).flatMap(
    ({ kind, id }) => (kind === 'memory' && byId.get(id)) || [],
  );
  const pieces = fold(q).split(/\s+/);
  const holdsAll = (note: Note): boolean => note.id === q || pieces.every((piece) => foldedText(note).includes(piece));
  return unique([...ranked.filter(holdsAll), ...notes.filter(holdsAll).sort(pinnedThenNewest), ...ranked]);
}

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
    handle(parts, input) {
      const { catalog } = parts.store;
      const scope = namedScope(parts, input);
      const shown = scopesShown(catalog, scope, input.only);
      const { author, session } = input;
      const listed = [...catalog.notes(shown), ...(session === undefined ? [] : catalog.pendingNotes(shown))];
      const notes = (input.ids?.flatMap((id) => catalog.note(id) ?? []) ?? listed).filter(
        (note) =>
          (!author || note.author === author) &&
          (session === undefined || note.evidence.some((item) => item.session === session)),
      );
      const found = input.q ? matching(parts, notes, input.q) : input.ids ? notes : notes.sort(pinnedThenNewest);
      const ofType = (wanted?: string): Note[] => found.filter(({ type }) => type === (wanted ?? type));
      const types = Object.fromEntries(NOTE_TYPES.map((type) => [type, ofType(type).length]));
      return { ...sliceOf(input, ofType(input.type), previewOf), types };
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
    handle(parts, { id, project = null }) {
      const { store, settings, clock } = parts;
      const note = current(parts, id);
      const scope = { project: note.project ?? project, subagent: note.subagent };
      return {
        fits:
          waitsForTrigger(note) ||
          startingContext(store, { agent: 'claude-code', scope, budget: settings['context.budget'] }).included.includes(
            id,
          ),
        hasExpired: !isProtected(note) && hasExpired(note, iso(clock())),
      };
    },
  }),
] as const;
