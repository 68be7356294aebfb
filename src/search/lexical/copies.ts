import type { Database } from '../../storage/database.js';
import { digestsOfMessages } from '../../storage/messages/search-hits.js';
import { positionOf } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';

/**
 * Keeps the first of the messages that are copies of each other, and counts the others. In a work session, any message
 * with the same text is a copy. In a chat the same words may mean something new each time, so there a copy must also have
 * the same position and time, as after a fork.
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
  const kept = new Map<string | null | undefined, Entry & { copies: number }>();
  for (const [at, entry] of entries.entries()) {
    const { item } = entry;
    const key = isWork(item) ? digests[at] : `${digests[at]} ${positionOf(item.turn)} ${item.saidAt}`;
    const first = kept.get(key);
    if (first) first.copies++;
    else kept.set(key, { ...entry, copies: 0 });
  }
  return [...kept.values()];
}
