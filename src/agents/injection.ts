import { buildContext, type Context } from '../context/context.js';
import { briefEntryOf } from '../context/context-text.js';
import { rankedNotes } from '../context/ranking.js';
import { waitsForTrigger } from '../context/triggers.js';
import { successorOf } from '../notes/fate.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Served } from '../storage/served.js';
import { byteLength, countTokens, plural } from '../text/strings.js';
import { adapterFor } from './adapters/index.js';
import { holds } from './served-record.js';

const REMEMBER_LINE =
  "When the user states a lasting preference, correction or decision, call dreamd's `remember` tool with their exact sentence as `quote`.";
const CHANGED_LINE = 'New or changed since this session was last given its memory. Where they differ, these hold.';
const REPLACES_LINE = 'This takes the place of the memory given earlier in this session, which is out of date.';

type Injection = Pick<Context, 'text' | 'included'>;

/** Text in this wrapper is known for dreamd's own when it comes back in a transcript. */
export const wrapped = (lines: string[]): string => ['<dreamd-memory>', ...lines, '</dreamd-memory>'].join('\n');

/** How many bytes the opening context of an agent may have. */
const roomOf = (agent: string, budget: number): number => Math.min(budget * 4, adapterFor(agent).context.maxBytes);

/** Who an opening context is for. */
export interface Reader {
  agent: string;
  scope: Scope;
  session?: string | undefined;
  budget: number;
  /** Tells the notes that its instruction files already hold. */
  isInstructed?: ((note: Note) => boolean) | undefined;
}

function contextWith(
  notices: string[],
  store: MemoryStore,
  { agent, scope, session, budget, isInstructed }: Reader,
): Context {
  const waiting = rankedNotes(store, visibleScopes(scope)).filter(waitsForTrigger).length;
  const waitingLine = `${plural(waiting, 'more memory', 'more memories')} will be shown with the file or error concerned.`;
  const lines = [...notices, REMEMBER_LINE, ...(waiting > 0 ? [waitingLine] : [])].join('\n');
  const bytes = roomOf(agent, budget) - byteLength(lines) - 1;
  const context = buildContext(store, {
    scope,
    session,
    budget: Math.max(1, Math.floor(bytes / 4)),
    recent: scope.subagent === null ? 1 : 0,
    without: waiting > 0 || isInstructed ? (note) => waitsForTrigger(note) || Boolean(isInstructed?.(note)) : undefined,
  });
  const text = context.text ? context.text.replace(/\n.*\n/, (notice) => `${notice}${lines}\n`) : wrapped([lines]);
  return { ...context, text, tokens: countTokens(text) };
}

/** The context of a new session, with where the last one stopped and the line that says when to remember. */
export const startingContext = (store: MemoryStore, reader: Reader): Context => contextWith([], store, reader);

/**
 * For a session that still has an earlier context: the notes that are new or reworded since, and usually nothing.
 * `isWhole` says that it is a whole context instead, which is the only way to withdraw a forgotten note without saying
 * it again.
 */
export function resumedContext(store: MemoryStore, reader: Reader, served: Served): Injection & { isWhole: boolean } {
  const { db, catalog } = store;
  const present = Object.keys(served.held ?? {})
    .filter((id) => !id.startsWith('task-'))
    .map((id) => successorOf(db, catalog, id));
  const opening = startingContext(store, reader).included.map((id) => catalog.note(id));
  const changed = [...new Set([...opening, ...present])].flatMap((note) =>
    note && !note.pending && !holds(served, note) ? note : [],
  );
  const text = changed.length > 0 ? wrapped([CHANGED_LINE, ...changed.map((note) => briefEntryOf(note))]) : '';
  if (present.includes(undefined) || byteLength(text) > roomOf(reader.agent, reader.budget))
    return { ...contextWith([REPLACES_LINE], store, reader), isWhole: true };
  return { text, included: changed.map(({ id }) => id), isWhole: false };
}
