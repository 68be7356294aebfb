import { distance } from 'fastest-levenshtein';

const MAX_SUGGESTIONS = 3;

/** An id that was derived from a folder or a remote ends in a hash. This is the part before it. */
export const shortNameOf = (id: string): string => id.replace(/-[0-9a-f]{10}$/, '').toLowerCase();

/** The ids that a name may have been meant for, nearest first. */
export function nearIds(name: string, ids: string[]): string[] {
  const wanted = name.toLowerCase();
  const distanceTo = (id: string): number => {
    const short = shortNameOf(id);
    const isPart = wanted.length >= 3 && id.toLowerCase().includes(wanted);
    return Math.min(distance(wanted, short), distance(wanted, id), isPart ? 1 : Number.POSITIVE_INFINITY);
  };
  // No edits for a name of two characters, one for three, and two for more.
  const allowed = Math.min(2, Math.max(0, wanted.length - 2));
  return ids
    .map((id) => ({ id, edits: distanceTo(id) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ id }) => id);
}

/** The id with this short name, if exactly one has it. */
export function soleIdFor(name: string, ids: string[]): string | undefined {
  const [first, second] = ids.filter(
    (id) => id !== name && shortNameOf(id) === name.toLowerCase() && shortNameOf(id) !== id.toLowerCase(),
  );
  return second === undefined ? first : undefined;
}
