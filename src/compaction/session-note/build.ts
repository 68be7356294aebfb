import { findSessionNote, type StoredSessionNote } from '../../storage/compaction.js';
import type { Database } from '../../storage/database.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { quoteUser } from '../quote-user.js';
import type { FitState } from '../state.js';
import { estimateTextTokens } from '../tokens.js';
import { type TranscriptRow, userMessagesIn } from '../transcript-rows.js';
import { observe, SECTIONS, type Section } from './observations.js';

export const MAX_SESSION_NOTE_TOKENS = 20_000;
/** What the sections beside the user's words may take at most, and the share that is theirs when room is short. */
const MAX_OBSERVED_TOKENS = 6000;
const OBSERVED_SHARE = 0.2;
const FRAME_TOKENS = estimateTextTokens(SECTIONS.map((name) => `# ${name}\n(999 left out)\n\n`).join(''));

export interface SessionNote {
  text: string;
  /** Most of what the user said is in it, word for word or as a model put it. */
  isEnough: boolean;
}

/** The model's last session note, unless it is from a branch that the caller has left and so tells of undone things. */
export function storedSessionNote(db: Database, session: Session, { path }: FitState): StoredSessionNote | undefined {
  const stored = findSessionNote(db, session.pk);
  return stored && path.includes(stored.entryId) ? stored : undefined;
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

function candidateLines(rows: TranscriptRow[], stored: StoredSessionNote | undefined): string[][] {
  const byModel = sectionsIn(stored?.text ?? '');
  const observed = observe(rows);
  return SECTIONS.map((name) => {
    const modelLines = byModel.get(name) ?? [];
    if (name === 'Title') return modelLines.length > 0 ? modelLines.slice(0, 1) : observed.Title;
    // Lines are chosen from the end, so the model's are preferred.
    return [...observed[name].map((item) => `- ${item}`), ...modelLines];
  });
}

/** Goes round the sections, taking the newest remaining line of each if it still fits. */
function chooseLines(candidates: string[][], room: number): { chosen: string[][]; tokens: number } {
  const chosen = candidates.map((): string[] => []);
  let tokens = 0;
  for (let back = 1; candidates.some((lines) => lines.length >= back); back++) {
    for (const [at, lines] of candidates.entries()) {
      const line = lines.at(-back);
      if (line === undefined || tokens + estimateTextTokens(line) + 1 > room) continue;
      chosen[at]?.unshift(line);
      tokens += estimateTextTokens(line) + 1;
    }
  }
  return { chosen, tokens };
}

/** The ten sections within `budget` tokens. The user's words get their room first. */
export function buildSessionNote(
  rows: TranscriptRow[],
  stored: StoredSessionNote | undefined,
  budget: number,
): SessionNote {
  const room = Math.max(0, budget - FRAME_TOKENS);
  const candidates = candidateLines(rows, stored);
  const reserved = chooseLines(candidates, room * OBSERVED_SHARE * (stored ? 2 : 1)).tokens;
  const userMessages = userMessagesIn(rows);
  const quoted = quoteUser(userMessages, room - reserved);
  const quotedTokens = estimateTextTokens(quoted.text);
  const { chosen } = chooseLines(candidates, Math.min(MAX_OBSERVED_TOKENS, room - quotedTokens));
  const sections = SECTIONS.map((name, at) => {
    const lines = chosen[at] ?? [];
    const missing = (candidates[at]?.length ?? 0) - lines.length;
    const words = name === 'Task specification' && quoted.text ? [quoted.text] : [];
    return [`# ${name}`, ...(missing > 0 ? [`(${missing} left out)`] : []), ...lines, ...words].join('\n');
  });
  const lostTokens = quoted.lostTokens(userMessages.filter(({ pk }) => pk > (stored?.upTo ?? 0)));
  return { text: sections.join('\n\n'), isEnough: lostTokens <= quotedTokens };
}
