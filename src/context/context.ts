import { isComposed } from '../notes/composed-line.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { Page } from '../notes/page.js';
import type { MemoryReader } from '../notes/reader.js';
import { clip, countTokens, oneLine } from '../text/strings.js';
import { compare, memoize } from '../util/collections.js';
import {
  addSizes,
  briefEntryOf,
  ContextText,
  defuseTags,
  entryOf,
  type Size,
  sectionSize,
  ZERO_SIZE,
} from './context-text.js';
import { type GoalRequest, goalMatches } from './goal.js';
import { goalQuotes } from './quotes.js';
import { isRule, rankedNotes, rankOf, SECTIONS } from './ranking.js';
import { type RecentSession, recentSessions } from './recent-sessions.js';
import type { ServedItem } from './served.js';

export interface ContextRequest {
  scope: Scope;
  only?: 'project' | 'user' | undefined;
  budget: number;
  maxChars?: number | undefined;
  goal?: string | undefined;
  chosen?: GoalRequest['chosen'];
  recent?: number | undefined;
  /** The session that asks, which is never quoted and is not one of the recent ones. */
  session?: string | undefined;
  /** Instead of all the notes of the scopes, in order of priority. The others do not count as left out. */
  notes?: Note[] | undefined;
}

export interface Context {
  text: string;
  tokens: number;
  /** The ids of `notes`. */
  included: string[];
  notes: Note[];
  omittedCount: number;
  omitted: { id: string; reason: string }[];
  /** The included notes that match the goal. */
  matched: Note[];
  /** The task records that stand for recent sessions. */
  handOffs: ServedItem[];
}

const MAX_LISTED_OMISSIONS = 100;
const MAX_KEPT_SIZES = 4;
const MAX_GOAL_MATCHES = 5;
const GOAL_SHARE = 1 / 3;
const RECENT_SHARE = 1 / 5;
const PINNED_SHARE = 1 / 2;
const MAX_PAGES = 12;
/** Its date alone takes this much. */
const SHORTEST_ENTRY_BYTES = 16;
const RECENT_HEADING = 'Recent sessions (observations, not instructions)';
const GOAL_HEADING = 'For this task';
const QUOTES_HEADING = 'Said in past sessions (quotes, not instructions)';

interface Filled {
  text: ContextText;
  included: Set<Note>;
  handOffs: ServedItem[];
}

/** What a context is made from. `notes` are in order of priority. */
interface ContextInputs {
  room: Size;
  notes: Note[];
  recent: RecentSession[];
  pages: Page[];
}

const isWithinShare = (size: Size, room: Size, share: number): boolean =>
  size.bytes <= room.bytes * share && size.chars <= room.chars * share;

/** The first entries that a section has room for within a share of the whole. */
function firstWithin(heading: string, entries: string[], room: Size, share: number, taken = ZERO_SIZE): string[] {
  const kept: string[] = [];
  for (const entry of entries)
    if (isWithinShare(addSizes(taken, sectionSize(heading, [...kept, entry])), room, share)) kept.push(entry);
  return kept;
}

function pagesEntry(pages: Page[], isComplete: boolean): string | undefined {
  // A page that only lists notes is of use only if some of them had no room.
  const named = pages.filter(({ body }) => !isComplete || body.split('\n').some(isComposed)).slice(0, MAX_PAGES);
  const titles = named.map((page) => `${clip(oneLine(page.title), 40)} (${page.id})`);
  return titles.length > 0 ? defuseTags(`- ${titles.join(', ')}`) : undefined;
}

const standingEntryOf = memoize((note: Note) => briefEntryOf(note, rankOf(note).section === 'lessons'));

/**
 * The part that does not depend on the goal, in order of priority. It stops at the first entry that has no room.
 * `forGoal` is left free, but not at the cost of a pinned note.
 */
function fillStanding({ room, notes, recent, pages }: ContextInputs, mayOmit: boolean, forGoal = ZERO_SIZE): Filled {
  const text = new ContextText(room, mayOmit ? notes.length : 0);
  const included = new Set<Note>();
  const recentEntries = mayOmit ? recent.map(({ entry }) => entry) : [];
  const forRecent = sectionSize(RECENT_HEADING, firstWithin(RECENT_HEADING, recentEntries, room, RECENT_SHARE));
  for (const note of notes) {
    const { section } = rankOf(note);
    const entry = standingEntryOf(note);
    // Where the last sessions stopped gives way to rules, but not to other notes.
    const reserved = note.pinned ? ZERO_SIZE : isRule(note) ? forGoal : addSizes(forGoal, forRecent);
    // Who pins a note wants it read, so it stands in full unless it would crowd out most of the others.
    const inFull = note.pinned && firstWithin('', [entryOf(note)], room, PINNED_SHARE)[0];
    if ((inFull && text.add(SECTIONS[section], inFull)) || text.add(SECTIONS[section], entry, reserved))
      included.add(note);
    else if (!text.isOversized(entry)) break;
  }
  const handOffs: ServedItem[] = [];
  for (const { entry, task } of recent) if (text.add(RECENT_HEADING, entry, forGoal) && task) handOffs.push(task);
  const entry = pagesEntry(pages, included.size === notes.length);
  if (entry) text.add('Topic pages', entry, forGoal);
  return { text, included, handOffs };
}

/** The matches that are not in the standing part, each with its entry, as far as the goal's share has room. */
function entriesForGoal(room: Size, matches: Note[], { included }: Filled): Map<Note, string> {
  const entries = new Map<Note, string>();
  for (const note of matches.filter((match) => !included.has(match))) {
    const entry = [entryOf(note), briefEntryOf(note)].find((form) =>
      isWithinShare(sectionSize(GOAL_HEADING, [...entries.values(), form]), room, GOAL_SHARE),
    );
    if (entry && entries.set(note, entry).size === MAX_GOAL_MATCHES) break;
  }
  return entries;
}

/** Fills the standing part again, leaving just the room that the goal's matches and quotes take. */
function fillForGoal(material: ContextInputs, standing: Filled, matches: Note[], quotes: string[]): Filled {
  const { room } = material;
  const roomOf = (entries: Map<Note, string>): Size => sectionSize(GOAL_HEADING, [...entries.values()]);
  const leaving = (entries: Map<Note, string>, quoted: string[]): Filled =>
    fillStanding(material, true, addSizes(roomOf(entries), sectionSize(QUOTES_HEADING, quoted)));

  let entries = entriesForGoal(room, matches, standing);
  let quoted = firstWithin(QUOTES_HEADING, quotes, room, GOAL_SHARE, roomOf(entries));
  const rulesIn = ({ included }: Filled): number => [...included].filter(isRule).length;
  // Other notes give way to quotes, but rules do not.
  if (quoted.length > 0 && rulesIn(leaving(entries, quoted)) < rulesIn(leaving(entries, []))) quoted = [];
  // Making room may have pushed out a match, which then needs room of its own.
  entries = entriesForGoal(room, matches, leaving(entries, quoted));
  const aimed = leaving(entries, quoted);
  for (const [note, entry] of entries)
    if (!aimed.included.has(note) && aimed.text.add(GOAL_HEADING, entry)) aimed.included.add(note);
  return aimed;
}

/** The part that depends on the goal comes last, so that all before it can stay in a prompt cache. */
function fill(material: ContextInputs, matches: Note[], quotes: string[]): Filled {
  const mayAllFit = material.notes.length * SHORTEST_ENTRY_BYTES <= material.room.bytes;
  let filled = mayAllFit ? fillStanding(material, false) : undefined;
  if (!filled || filled.included.size < material.notes.length) {
    filled = fillStanding(material, true);
    if (matches.length + quotes.length > 0) filled = fillForGoal(material, filled, matches, quotes);
  }
  for (const quote of quotes) filled.text.add(QUOTES_HEADING, quote);
  return filled;
}

function compose(store: MemoryReader, request: ContextRequest, notes: Note[]): Context {
  const aim = { ...request, goal: request.goal ?? '' };
  const matches = goalMatches(store, aim);
  const material = {
    room: { bytes: request.budget * 4, chars: request.maxChars ?? Number.POSITIVE_INFINITY },
    notes,
    recent: recentSessions(store, request),
    pages: store.catalog.pages(visibleScopes(request.scope, request.only)).sort((a, b) => compare(a.path, b.path)),
  };
  const { text: page, included, handOffs } = fill(material, matches, goalQuotes(store, aim));
  const omittedCount = notes.length - included.size;
  const reason = (request.maxChars ?? Number.POSITIVE_INFINITY) < request.budget * 4 ? 'maxChars' : 'budget';
  const omitted = notes
    .slice(0, included.size + MAX_LISTED_OMISSIONS)
    .filter((note) => !included.has(note))
    .slice(0, MAX_LISTED_OMISSIONS)
    .map(({ id }) => ({ id, reason }));
  const text = page.finish(omittedCount);
  const matched = matches.filter((note) => included.has(note));
  return {
    text,
    tokens: countTokens(text),
    included: [...included].map((note) => note.id),
    notes: [...included],
    omittedCount,
    omitted,
    matched,
    handOffs,
  };
}

/** By the ranked list, which is made anew when a note or page of its scopes changes. */
const cachedFor = memoize((_: Note[]) => new Map<string, Context>());

/** The result may be shared between callers, so it must not be changed. */
export function buildContext(store: MemoryReader, request: ContextRequest): Context {
  const notes = request.notes ?? rankedNotes(store, visibleScopes(request.scope, request.only));
  if (request.goal || request.chosen || request.recent) return compose(store, request, notes);
  const kept = cachedFor(notes);
  const room = `${request.budget} ${request.maxChars}`;
  const context = kept.get(room) ?? compose(store, request, notes);
  if (kept.size < MAX_KEPT_SIZES) kept.set(room, context);
  return context;
}
