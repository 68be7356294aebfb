import type { Note, Revises } from '../../notes/note.js';

export const VERDICTS = ['same', 'replaces', 'both', 'unsure'] as const;

/** What a newer statement means for an older one. */
export type Verdict = (typeof VERDICTS)[number];

export interface Pair {
  newer: Pick<Note, 'body'> & { revises: Revises };
  older: Pick<Note, 'body'>;
}

export interface Judge {
  /** One verdict for each pair, in their order. */
  compare(pairs: Pair[]): Promise<Verdict[]>;
}
