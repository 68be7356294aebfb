import { successorOf } from '../notes/gone-notes.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import { isTaskRecordId } from '../notes/task-records.js';
import type { Served } from '../storage/served.js';
import { byteLength, countTokens, plural } from '../text/strings.js';
import { sum } from '../util/numbers.js';
import { buildContext, type Context } from './context.js';
import { briefEntryOf, wrapped } from './context-text.js';
import { rankedNotes } from './ranking.js';
import { hasCurrentWording } from './served.js';
import { waitsForTrigger } from './triggers.js';

const REMEMBER_LINE =
  "When the user states a lasting preference, correction or decision, call dreamd's `remember` tool with their exact sentence as `quote`.";
const CHANGED_LINE = 'New or changed since this session was last given its memory. Where they differ, these hold.';
const REPLACES_LINE = 'This takes the place of the memory given earlier in this session, which is out of date.';

type Injection = Pick<Context, 'text' | 'notes' | 'handOffs'>;

/** Who an opening context is for. */
export interface Audience {
  scope: Scope;
  session?: string | undefined;
  /** The budget, or what the agent takes from a hook if that is less. */
  maxBytes: number;
  /** Tells the notes that its instruction files already hold. */
  isInstructed?: ((note: Note) => boolean) | undefined;
}

const comesAtStart = (note: Note): boolean => !waitsForTrigger(note);

function contextWith(notices: string[], store: MemoryReader, audience: Audience): Context {
  const { scope, session, maxBytes, isInstructed } = audience;
  const scopes = visibleScopes(scope);
  const notes = rankedNotes(store, scopes, comesAtStart);
  const waiting = sum(store.catalog.scopeContents(scopes), (contents) => contents.notes.size) - notes.length;
  const waitingLine = `${plural(waiting, 'more memory', 'more memories')} will be shown with the file or error concerned.`;
  const lines = [...notices, REMEMBER_LINE, ...(waiting > 0 ? [waitingLine] : [])].join('\n');
  const bytes = maxBytes - byteLength(lines) - 1;
  const context = buildContext(store, {
    scope,
    session,
    budget: Math.max(1, Math.floor(bytes / 4)),
    recent: scope.subagent === null ? 1 : 0,
    notes: isInstructed ? notes.filter((note) => !isInstructed(note)) : notes,
  });
  // The lines go after the second line of the context, which says what it is.
  const text = context.text ? context.text.replace(/\n.*\n/, (notice) => `${notice}${lines}\n`) : wrapped([lines]);
  return { ...context, text, tokens: countTokens(text) };
}

/** The context of a new session, with where the last one stopped and the line that says when to remember. */
export const startingContext = (store: MemoryReader, audience: Audience): Context => contextWith([], store, audience);

/**
 * For a session that still has an earlier context: the notes that are new or reworded since, and usually nothing.
 * `isWhole` says that it is a whole context instead, which is the only way to withdraw a forgotten note without saying
 * it again.
 */
export function resumedContext(
  store: MemoryReader,
  audience: Audience,
  served: Served,
): Injection & { isWhole: boolean } {
  const { db, catalog } = store;
  const present = Object.keys(served.held ?? {})
    .filter((id) => !isTaskRecordId(id))
    .map((id) => successorOf(db, catalog, id));
  const opening = startingContext(store, audience).notes;
  const changed = [...new Set([...opening, ...present])].flatMap((note) =>
    note && !note.pending && !hasCurrentWording(served, note) ? note : [],
  );
  const text = changed.length > 0 ? wrapped([CHANGED_LINE, ...changed.map((note) => briefEntryOf(note))]) : '';
  if (present.includes(undefined) || byteLength(text) > audience.maxBytes)
    return { ...contextWith([REPLACES_LINE], store, audience), isWhole: true };
  return { text, notes: changed, handOffs: [], isWhole: false };
}
