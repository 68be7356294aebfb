import type { Database } from '../../storage/database.js';
import { positionOf } from '../../storage/search-index/keys.js';
import { groupBy } from '../../util/collections.js';
import type { Turn } from './candidates.js';

const digestsOf = (db: Database, turns: Turn[]): string[] =>
  JSON.parse(
    db.value<string>(
      'SELECT json_group_array((SELECT digest FROM messages WHERE pk = value)) FROM json_each(?)',
      JSON.stringify(turns.map(({ message }) => message)),
    ) ?? '[]',
  );

/**
 * Keeps the first of the messages that are copies of each other, and counts the others. In work, the same text is a
 * copy wherever it stands. In a chat it may be news each time, unless a fork put it at the same place and time.
 */
export function collapseCopies<Entry extends { item: Turn }>(
  db: Database,
  entries: Entry[],
  isWork: (turn: Turn) => boolean,
): (Entry & { copies: number })[] {
  const digests = digestsOf(
    db,
    entries.map(({ item }) => item),
  );
  const groups = groupBy([...entries.entries()], ([at, { item }]) =>
    isWork(item) ? digests[at] : `${digests[at]} ${positionOf(item.turn)} ${item.saidAt}`,
  );
  return [...groups.values()].flatMap(([first, ...others]) => (first ? { ...first[1], copies: others.length } : []));
}
