import type { Database } from '../../storage/database.js';
import { digestsOfMessages } from '../../storage/messages/search-hits.js';
import { positionOf } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { groupBy } from '../../util/collections.js';

/**
 * Keeps the first of the messages that are copies of each other, and counts the others. In work, the same text is a
 * copy wherever it stands. In a chat it may be news each time, unless a fork put it at the same place and time.
 */
export function collapseCopies<Entry extends { item: Turn }>(
  db: Database,
  entries: Entry[],
  isWork: (turn: Turn) => boolean,
): (Entry & { copies: number })[] {
  const digests = digestsOfMessages(
    db,
    entries.map(({ item }) => item.message),
  );
  const groups = groupBy([...entries.entries()], ([at, { item }]) =>
    isWork(item) ? digests[at] : `${digests[at]} ${positionOf(item.turn)} ${item.saidAt}`,
  );
  return [...groups.values()].flatMap(([first, ...others]) => (first ? { ...first[1], copies: others.length } : []));
}
