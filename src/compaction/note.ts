import { findSessionNote, type StoredSessionNote } from '../storage/compaction.js';
import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions.js';
import { observe, type Row, SECTIONS, type Section, saidIn } from './observations.js';
import type { FitState } from './state.js';
import { textTokens } from './tokens.js';
import { quoteUser } from './user-words.js';

export const MAX_NOTE_TOKENS = 20_000;
/** What the sections beside the user's words may take at most, and the share that is theirs when room is short. */
const MAX_OBSERVED_TOKENS = 6000;
const OBSERVED_SHARE = 0.2;
const FRAME_TOKENS = textTokens(SECTIONS.map((name) => `# ${name}\n(999 left out)\n\n`).join(''));

export interface SessionNote {
  text: string;
  /** Most of what the user said is in it, word for word or as a model put it. */
  isEnough: boolean;
}

/** A note on a branch that the caller has left would tell of things that did not happen. */
export function writtenNote(db: Database, session: Session, { path }: FitState): StoredSessionNote | undefined {
  const written = findSessionNote(db, session.pk);
  return written && path.includes(written.entryId) ? written : undefined;
}

/** The lines under each heading that names a section. */
export function sectionsIn(text: string): Map<Section, string[]> {
  const sections = new Map<Section, string[]>();
  let lines: string[] = [];
  for (const line of text.split(/\r?\n/)) {
    const heading = /^#{1,3} +(?:\d+\. *)?(?:session )?(.+?):?\s*$/i.exec(line)?.[1]?.toLowerCase();
    const name = SECTIONS.find((section) => section.toLowerCase() === heading);
    if (name) {
      lines = sections.get(name) ?? [];
      sections.set(name, lines);
    } else if (/\S/.test(line)) lines.push(line);
  }
  return sections;
}

function candidateLines(rows: Row[], written: StoredSessionNote | undefined): string[][] {
  const byModel = sectionsIn(written?.text ?? '');
  const observed = observe(rows);
  return SECTIONS.map((name) => {
    const told = byModel.get(name) ?? [];
    if (name === 'Title') return told.length > 0 ? told.slice(0, 1) : observed.Title;
    // Lines are chosen from the end, and the model's come before all others.
    return [...observed[name].map((item) => `- ${item}`), ...told];
  });
}

/** The sections take turns, each giving its newest line that still has room. */
function chooseLines(candidates: string[][], room: number): { chosen: string[][]; tokens: number } {
  const chosen = candidates.map((): string[] => []);
  let tokens = 0;
  for (let back = 1; candidates.some((lines) => lines.length >= back); back++) {
    for (const [at, lines] of candidates.entries()) {
      const line = lines.at(-back);
      if (line === undefined || tokens + textTokens(line) + 1 > room) continue;
      chosen[at]?.unshift(line);
      tokens += textTokens(line) + 1;
    }
  }
  return { chosen, tokens };
}

/** The ten sections within `budget` tokens. The user's words are served first. */
export function buildNote(rows: Row[], written: StoredSessionNote | undefined, budget: number): SessionNote {
  const room = Math.max(0, budget - FRAME_TOKENS);
  const candidates = candidateLines(rows, written);
  const reserved = chooseLines(candidates, room * OBSERVED_SHARE * (written ? 2 : 1)).tokens;
  const said = saidIn(rows);
  const quoted = quoteUser(said, room - reserved);
  const quotedTokens = textTokens(quoted.text);
  const { chosen } = chooseLines(candidates, Math.min(MAX_OBSERVED_TOKENS, room - quotedTokens));
  const sections = SECTIONS.map((name, at) => {
    const lines = chosen[at] ?? [];
    const missing = (candidates[at]?.length ?? 0) - lines.length;
    const words = name === 'Task specification' && quoted.text ? [quoted.text] : [];
    return [`# ${name}`, ...(missing > 0 ? [`(${missing} left out)`] : []), ...lines, ...words].join('\n');
  });
  const lost = quoted.lost(said.filter(({ pk }) => pk > (written?.upTo ?? 0)));
  return { text: sections.join('\n\n'), isEnough: lost <= quotedTokens };
}
