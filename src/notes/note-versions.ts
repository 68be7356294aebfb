import { plainLines } from '../util/files.js';
import { iso } from '../util/time.js';
import { USER_SCOPE } from './layout.js';
import type { Note } from './note.js';
import { parseNote } from './note-file.js';

/** What a note's text from the journal or a proposal says. Its id, place and default dates mean nothing. */
export const readVersion = (content: string): Note =>
  parseNote(content, { id: '', path: '', ...USER_SCOPE, revision: 0 }, iso(0));

/** The body alone, for lists of thousands, where parsing each front matter would take seconds. */
export const bodyIn = (content: string): string => plainLines(content).replace(/^---\n[\s\S]*?\n---\n/, '');

/** The start of a session's id that YAML never escapes. The file of every note that quotes the session contains it. */
export const unescapedPrefixOf = (session: string): string => /^[\w-]*/.exec(session)?.[0] ?? '';
