import type { Note } from '../../notes/note.js';
import { digestOf } from '../../search/vector/memory-texts.js';
import { similarityToPacked } from '../../search/vector/vectors.js';
import type { Database } from '../../storage/database.js';
import { vectorsOfDigests } from '../../storage/memory-vectors.js';
import { groupBy } from '../../util/collections.js';
import { best, most } from '../../util/numbers.js';
import type { Embed } from '../embed.js';

/** For each text, the notes that may say the same or the opposite in other words. Only a judge can tell which. */
export type FindByMeaning = (texts: string[], notes: Note[]) => Promise<Note[][]>;

const NEAREST = 2;
const LEAST_SIMILARITY = 0.4;

/** It uses the vectors that search keeps, so a note that was written a moment ago is not found yet. */
export const findByMeaning =
  (db: Database, embed: Embed): FindByMeaning =>
  async (texts, notes) => {
    const vectors = notes.length > 0 ? await embed(texts) : undefined;
    if (!vectors) return [];
    const stored = groupBy(vectorsOfDigests(db, notes.map(digestOf)), ({ digest }) => digest);
    return vectors.map((vector) =>
      best(notes, NEAREST, (note) => {
        const nearness = most(stored.get(digestOf(note)) ?? [], (passage) =>
          similarityToPacked(vector, passage.vector),
        );
        return nearness >= LEAST_SIMILARITY ? nearness : Number.NEGATIVE_INFINITY;
      }),
    );
  };
